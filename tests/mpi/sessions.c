// A program that uses an MPI-4 session and never calls MPI_Init. With an argument it does, and
// goes on using the session after MPI_Finalize.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#if MPI_VERSION >= 4

static void check(MPI_Comm comm) {
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    int word = rank == 1 ? 42 : 0, sum = 0;
    MPI_Bcast(&word, 1, MPI_INT, 1, comm);
    MPI_Allreduce(&word, &sum, 1, MPI_INT, MPI_SUM, comm);
    if (sum != 42 * size) {
        fprintf(stderr, "rank %d of %d has the sum %d\n", rank, size, sum);
        exit(1);
    }
}

int main(int argc, char **argv) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    if (argc > 1)
        MPI_Init(&argc, &argv);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    check(comm);
    if (argc > 1) {
        check(MPI_COMM_WORLD);
        MPI_Finalize();
        check(comm);
    }
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
}

#endif
