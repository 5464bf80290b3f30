pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_library(unit-support STATIC main.c staged.c support.c)
target_link_libraries(unit-support PUBLIC policies PkgConfig::CMOCKA PkgConfig::HWLOC)

foreach(name checker hierarchy hints lanes plan_cache probe race rules settings shapes
             strategies survey torus)
  add_executable(unit-${name} ${name}.c)
  target_link_libraries(unit-${name} PRIVATE unit-support)
  add_test(NAME unit.${name} COMMAND unit-${name})
  set_tests_properties(unit.${name} PROPERTIES LABELS sanitize TIMEOUT 240)
endforeach()

# The shim's own code for shared memory, which needs no MPI, with its assertions and its counters.
file(GLOB node_sources CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/shim/shm/*.c ${PROJECT_SOURCE_DIR}/shim/data/*.c)
list(FILTER node_sources EXCLUDE REGEX kernels.c)
add_executable(unit-node node.c node_machine.c node_call.c ${node_sources})
target_compile_options(unit-node PRIVATE -UNDEBUG -DCOLLSHIM_TRACE)
target_link_libraries(unit-node PRIVATE unit-support)
add_test(NAME unit.node COMMAND unit-node)
set_tests_properties(unit.node PROPERTIES LABELS sanitize TIMEOUT 240)
