/* A broadcast that loses its last element, to show that the benchmark would notice. */
#include <mpi.h>

__attribute__((visibility("default"))) int MPI_Bcast(void *buffer, int count, MPI_Datatype type,
                                                     int root, MPI_Comm comm) {
    return PMPI_Bcast(buffer, count - 1, type, root, comm);
}
