/* Prints what MPI_Init must leave as it was, for a script to compare with and without the shim. */
#include "tests/process/workload.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

/* glibc maps blocks from a size that rises whenever a mapped block is freed. */
static size_t smallest_mapped_block(void) {
    for (size_t bytes = 128 << 10;; bytes += bytes / 4) {
        size_t before = mallinfo2().hblks;
        for (size_t held = 0; held < 4 << 20; held += bytes) {
            static void *volatile kept;
            kept = malloc(bytes); /* NOLINT(clang-analyzer-unix.Malloc): freeing would move it. */
            workload_require(kept, "out of memory");
        }
        if (mallinfo2().hblks > before)
            return bytes;
    }
}

/* After this many nonblocking collectives on the world, and one more, Open MPI 4.1 may hang. */
static void make_graph(void) {
    enum { SAFE_BARRIERS = 21, RANKS = 4 };
    int sources[RANKS * RANKS], ones[RANKS * RANKS], targets[RANKS * RANKS];
    for (int edge = 0; edge < RANKS * RANKS; edge++)
        sources[edge] = edge / RANKS, targets[edge] = edge % RANKS, ones[edge] = 1;
    for (int turn = 0; turn < SAFE_BARRIERS; turn++) {
        MPI_Request request;
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Comm graph;
    MPI_Dist_graph_create(MPI_COMM_WORLD, workload_rank() ? 0 : RANKS * RANKS, sources, ones,
                          targets, ones, MPI_INFO_NULL, 0, &graph);
    workload_run(graph);
    MPI_Comm_free(&graph);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (workload_rank() == 0)
        printf("malloc maps from %zu\n", smallest_mapped_block());
    if (workload_ranks() == 4)
        make_graph();
    MPI_Finalize();
    return 0;
}
