#include "tests/process/workload.h"

#include <stdio.h>
#include <stdlib.h>

void workload_require(bool condition, const char *message) {
    if (condition)
        return;
    fprintf(stderr, "rank %d: FAILED: %s\n", workload_rank(), message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

int workload_rank(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int workload_ranks(void) {
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return ranks;
}

static int element(int rank, int index) {
    return (rank + 1) * 1000003 + index;
}

static void run_size(MPI_Comm comm, int count, int root) {
    int rank = workload_rank(), ranks = workload_ranks(), total = count * ranks;
    int *mine = malloc(total * sizeof *mine), *result = malloc(total * sizeof *result);
    workload_require(mine && result, "out of memory");
    for (int i = 0; i < total; i++)
        result[i] = mine[i] = element(rank, i);

    MPI_Bcast(result, count, MPI_INT, root, comm);
    for (int i = 0; i < count; i++)
        workload_require(result[i] == element(root, i), "wrong bcast");

    MPI_Allreduce(mine, result, count, MPI_INT, MPI_SUM, comm);
    for (int i = 0; i < count; i++) {
        for (int peer = 0; peer < ranks; peer++)
            result[i] -= element(peer, i);
        workload_require(result[i] == 0, "wrong allreduce");
    }

    MPI_Allgather(mine, count, MPI_INT, result, count, MPI_INT, comm);
    for (int i = 0; i < total; i++)
        workload_require(result[i] == element(i / count, i % count), "wrong allgather");

    MPI_Alltoall(mine, count, MPI_INT, result, count, MPI_INT, comm);
    for (int i = 0; i < total; i++)
        workload_require(result[i] == element(i / count, rank * count + i % count),
                         "wrong alltoall");

    MPI_Barrier(comm);
    free(mine);
    free(result);
}

void workload_run(MPI_Comm comm) {
    static const int COUNTS[] = {3, 2001, 300007};
    for (int i = 0; i < 3; i++)
        run_size(comm, COUNTS[i], i % workload_ranks());
}
