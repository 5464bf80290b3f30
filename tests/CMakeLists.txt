# FindMPI takes the first mpiexec on the path, which need not belong to the chosen compiler.
string(REGEX REPLACE "mpicc([^/]*)$" "mpiexec\\1" TEST_MPIEXEC "${MPI_C_COMPILER}")
if(TEST_MPIEXEC STREQUAL MPI_C_COMPILER)
  set(TEST_MPIEXEC ${MPIEXEC_EXECUTABLE})
endif()

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_symbol_exists(OPEN_MPI mpi.h TEST_HAS_OPEN_MPI)
unset(CMAKE_REQUIRED_LIBRARIES)
if(TEST_HAS_OPEN_MPI)
  set(TEST_MPI openmpi)
else()
  set(TEST_MPI mpich)
endif()

# A sanitizer's runtime must come first in LD_PRELOAD.
set(TEST_SANITIZER_RUNTIME "")
if(COLLSHIM_SANITIZE MATCHES "^(address|thread)")
  string(SUBSTRING ${CMAKE_MATCH_1} 0 1 initial)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${initial}san.so
                  OUTPUT_VARIABLE TEST_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# collshim_add_test(NAME SCRIPT [TIMEOUT seconds] [LABELS label...] [ARGS argument...])
#
# Runs a bash script of the current folder in the matching build folder, with the variables that
# lib.sh describes. The labels sanitize, threads and mpich pick the tests for those builds.
function(collshim_add_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 test "" TIMEOUT "LABELS;ARGS")
  if(NOT test_TIMEOUT)
    set(test_TIMEOUT 120)
  endif()
  set(environment
      TEST_SOURCE=${PROJECT_SOURCE_DIR}
      TEST_BUILD=${PROJECT_BINARY_DIR}
      TEST_MPI=${TEST_MPI}
      TEST_MPIEXEC=${TEST_MPIEXEC}
      TEST_SANITIZER_RUNTIME=${TEST_SANITIZER_RUNTIME})
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${test_ARGS})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${test_LABELS}"
                       TIMEOUT ${test_TIMEOUT} SKIP_RETURN_CODE 77)
endfunction()

add_subdirectory(unit)
add_subdirectory(kernels)
add_subdirectory(mpi)
add_subdirectory(process)
add_subdirectory(profile)
add_subdirectory(apps)
add_subdirectory(network)
add_subdirectory(slurm)
add_subdirectory(tool)
add_subdirectory(fuzz)
