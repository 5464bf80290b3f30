add_executable(redistribute redistribute/main.c redistribute/moves.c redistribute/tensor.c)
target_link_libraries(redistribute PRIVATE MPI::MPI_C)
