collshim_add_test(network.benchmark benchmark.sh LABELS mpich)
collshim_add_test(network.redistribute redistribute.sh LABELS sanitize)
collshim_add_test(network.hosts hosts.sh)
collshim_add_test(network.simulation simulation.sh)

add_library(wrong_bcast MODULE wrong_bcast.c)
target_link_libraries(wrong_bcast PRIVATE MPI::MPI_C)
