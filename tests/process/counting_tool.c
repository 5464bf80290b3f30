/* An ordinary PMPI tool. Each rank prints what it saw, from MPI_Finalize. */
#include <mpi.h>
#include <stdio.h>

static int inits, bcasts, allreduces;

int MPI_Init(int *argc, char ***argv) {
    inits++;
    return PMPI_Init(argc, argv);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    bcasts++;
    return PMPI_Bcast(buffer, count, type, root, comm);
}

int MPI_Allreduce(const void *send, void *receive, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    allreduces++;
    return PMPI_Allreduce(send, receive, count, type, op, comm);
}

/* Tools gather their figures with collectives of their own. */
int MPI_Finalize(void) {
    int all_bcasts = 0;
    PMPI_Allreduce(&bcasts, &all_bcasts, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("tool: %d init, %d bcasts of %d, %d allreduces\n", inits, bcasts, all_bcasts,
           allreduces);
    return PMPI_Finalize();
}
