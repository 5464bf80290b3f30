/* Prints the milliseconds that the slowest rank spent in MPI_Init. A measurement, not a test. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
    double start = milliseconds();
    MPI_Init(&argc, &argv);
    double own = milliseconds() - start, slowest;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Reduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("init %.1f\n", slowest);
    MPI_Finalize();
    return 0;
}
