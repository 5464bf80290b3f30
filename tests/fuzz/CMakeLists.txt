# Each target is a libFuzzer entry point. `./dev fuzz` fuzzes them; an ordinary build replays the
# files in inputs/, which are the fuzzer's seeds and whatever it has found.
set(COLLSHIM_FUZZ_SECONDS 60 CACHE STRING "How long the fuzz target runs each fuzzer")
add_library(fuzz_support OBJECT support.c)

if(COLLSHIM_SANITIZE MATCHES fuzzer)
  add_custom_target(fuzz)
endif()

foreach(parser hints rules topology)
  set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/inputs/${parser})
  add_executable(fuzz_${parser} ${parser}.c)
  target_link_libraries(fuzz_${parser} PRIVATE fuzz_support policies)
  if(TARGET fuzz)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
    add_custom_target(run_fuzz_${parser}
      COMMAND ${CMAKE_COMMAND} -E make_directory corpus/${parser}
      COMMAND fuzz_${parser} -max_total_time=${COLLSHIM_FUZZ_SECONDS} -timeout=10 -verbosity=0
              -print_funcs=0 -print_final_stats=1 -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict
              corpus/${parser} ${inputs})
    add_dependencies(fuzz run_fuzz_${parser})
  else()
    target_sources(fuzz_${parser} PRIVATE replay.c)
    file(GLOB files CONFIGURE_DEPENDS ${inputs}/*)
    add_test(NAME fuzz.${parser} COMMAND fuzz_${parser} ${files})
    set_tests_properties(fuzz.${parser} PROPERTIES LABELS sanitize TIMEOUT 60)
  endif()
endforeach()
