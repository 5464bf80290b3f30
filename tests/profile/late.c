/* late CALL RANK MICROSECONDS TURNS [EVERY]: RANK comes late to every EVERYth call, and prints
 * the mean of what the ranks lost by that, by its own clock, and its peak memory. */
#include "tools/bench/forms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_RANKS = 16, WORDS = 100 };

static int words[MOST_RANKS * WORDS], results[MOST_RANKS * WORDS];
static MPI_Request persistent = MPI_REQUEST_NULL;

/* Each block is one element of WORDS ints. */
static void exchange_blocks(void) {
    int ones[MOST_RANKS], places[MOST_RANKS];
    MPI_Datatype block, types[MOST_RANKS];
    MPI_Type_contiguous(WORDS, MPI_INT, &block);
    MPI_Type_commit(&block);
    for (int rank = 0; rank < MOST_RANKS; rank++) {
        ones[rank] = 1;
        places[rank] = rank * WORDS * (int)sizeof(int);
        types[rank] = block;
    }
    MPI_Alltoallw(words, ones, places, types, results, ones, places, types, MPI_COMM_WORLD);
    MPI_Type_free(&block);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows neither tests nor persistent
 * requests. */
static void reduce_in_background(const char *call) {
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    if (strcmp(call, "allreduce_init") == 0) {
        if (persistent == MPI_REQUEST_NULL)
            CALL_PERSISTENT(Allreduce, words, results, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD,
                            MPI_INFO_NULL, &persistent);
        MPI_Startall(1, &persistent);
        MPI_Wait(&persistent, statuses);
        return;
    }
    MPI_Iallreduce(words, results, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[1]);
    int done;
    MPI_Test(&requests[1], &done, statuses);
    MPI_Waitall(2, requests, statuses);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void make_call(const char *call, int late) {
    if (strcmp(call, "allreduce") == 0)
        MPI_Allreduce(words, results, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* the site */
    else if (strcmp(call, "bcast") == 0)
        MPI_Bcast(words, 1, MPI_INT, late, MPI_COMM_WORLD);
    else if (strcmp(call, "reduce") == 0)
        MPI_Reduce(words, results, 1, MPI_INT, MPI_SUM, late, MPI_COMM_WORLD);
    else if (strcmp(call, "alltoallw") == 0)
        exchange_blocks();
    else
        reduce_in_background(call);
}

static int number(const char *text) {
    return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int late = number(argv[2]), delay = number(argv[3]), every = argc > 5 ? number(argv[5]) : 1;
    double slept = 0;
    for (int turn = 0; turn < number(argv[4]); turn++) {
        if (rank == late && delay && turn % every == every - 1) {
            double start = MPI_Wtime();
            usleep(delay);
            slept += MPI_Wtime() - start;
        }
        make_call(argv[1], late);
    }
    if (persistent != MPI_REQUEST_NULL)
        MPI_Request_free(&persistent);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (rank == late)
        printf("{\"lost\": %f, \"kilobytes\": %ld}\n", slept * (ranks - 1) / ranks,
               usage.ru_maxrss);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
