set(sources ${CMAKE_CURRENT_SOURCE_DIR}/kernels.c ${PROJECT_SOURCE_DIR}/shim/data/copy.c
            ${PROJECT_SOURCE_DIR}/shim/data/kernels.c ${PROJECT_SOURCE_DIR}/shim/shm/pace.c)
set(flags -fopenmp-simd -ffp-contract=off)
add_executable(kernels ${sources})
target_compile_options(kernels PRIVATE ${flags})
target_link_libraries(kernels PRIVATE base)
add_test(NAME kernels.native COMMAND kernels)
set_tests_properties(kernels.native PROPERTIES LABELS sanitize)
collshim_add_test(kernels.emulated emulated.sh ARGS ${flags} ${sources})
