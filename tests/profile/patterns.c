/* patterns NAME: four ranks, with delays whose cause a profile could mistake. */
#include <mpi.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum { RANKS = 4, TURNS = 4, DELAY = 40000, MOST_BYTES = 4096 };

static int rank;
static char in[RANKS * MOST_BYTES], out[RANKS * MOST_BYTES];

/* Rank 0 is awaited. Rank 3 is later still, and nobody needs it. */
static void come_late_twice(bool scans) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0 || rank == 3)
        usleep(rank == 0 ? DELAY : 2 * DELAY);
    if (scans)
        MPI_Scan(in, out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    else
        MPI_Bcast(in, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

/* Rank 0 is late, and the others' sizes change from call to call. */
static void gather_unevenly(int turn) {
    int sizes[RANKS] = {8, 64 << turn, 64 << turn, 64 << turn}, places[RANKS];
    for (int peer = 0; peer < RANKS; peer++)
        places[peer] = peer * MOST_BYTES;
    if (rank == 0)
        usleep(DELAY);
    MPI_Alltoallv(in, (int[]){sizes[rank], sizes[rank], sizes[rank], sizes[rank]}, places, MPI_BYTE,
                  out, sizes, places, MPI_BYTE, MPI_COMM_WORLD);
}

/* A collective that is on time is awaited together with a message that is not. */
static void wait_for_both(void) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(out, 1, MPI_INT, rank ? 0 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    if (rank == 0)
        usleep(DELAY);
    for (int peer = 1; rank == 0 && peer < RANKS; peer++)
        MPI_Send(in, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
}

static void meet_in_new_halves(bool are_joined) {
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &both);
    if (rank == 3)
        usleep(DELAY);
    MPI_Barrier(are_joined ? both : half);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int turn = 0; turn < TURNS; turn++) {
        if (strcmp(argv[1], "scan") == 0 || strcmp(argv[1], "bcast") == 0)
            come_late_twice(strcmp(argv[1], "scan") == 0);
        else if (strcmp(argv[1], "uneven") == 0)
            gather_unevenly(turn);
        else if (strcmp(argv[1], "mixed") == 0)
            wait_for_both();
        else
            meet_in_new_halves(strcmp(argv[1], "joined") == 0);
    }
    return MPI_Finalize();
}
