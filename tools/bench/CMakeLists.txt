add_executable(collshim-bench cell.c collectives.c group.c machine.c main.c options.c timing.c)
target_link_libraries(collshim-bench PRIVATE MPI::MPI_C)
set_target_properties(collshim-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      SUFFIX .${COLLSHIM_BACKEND} INSTALL_RPATH_USE_LINK_PATH ON)
file(CREATE_LINK collshim-bench.${COLLSHIM_BACKEND} ${PROJECT_BINARY_DIR}/collshim-bench SYMBOLIC)

find_package(Threads REQUIRED)
add_executable(machine-limits limits/machine.c ${PROJECT_SOURCE_DIR}/shim/data/copy.c)
target_link_libraries(machine-limits PRIVATE Threads::Threads)

add_executable(planning-limits limits/planning.c)
target_link_libraries(planning-limits PRIVATE policies)
add_executable(paired-bench limits/paired.c)
target_link_libraries(paired-bench PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
