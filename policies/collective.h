/* The collectives that can be rerouted, and sets of them. */
#pragma once

#include <stdbool.h>

typedef enum {
    BCAST,
    REDUCE,
    ALLREDUCE,
    BARRIER,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    COLLECTIVE_COUNT
} Collective;

#define ONLY(member) (1U << (member))

enum {
    ALL_COLLECTIVES = ONLY(COLLECTIVE_COUNT) - 1,
    TREE_COLLECTIVES = ONLY(BCAST) | ONLY(REDUCE) | ONLY(ALLREDUCE) | ONLY(BARRIER),
    ALLGATHERS = ONLY(ALLGATHER) | ONLY(ALLGATHERV),
    ALLTOALLS = ONLY(ALLTOALL) | ONLY(ALLTOALLV),
    GATHERS = ONLY(GATHER) | ONLY(GATHERV),
    SCATTERS = ONLY(SCATTER) | ONLY(SCATTERV),
    REDUCE_SCATTERS = ONLY(REDUCE_SCATTER) | ONLY(REDUCE_SCATTER_BLOCK),
    REDUCTIONS = ONLY(REDUCE) | ONLY(ALLREDUCE) | REDUCE_SCATTERS,
    ROOTED = ONLY(BCAST) | ONLY(REDUCE) | GATHERS | SCATTERS,
    /* No size is known to all their ranks, so no choice may depend on one. */
    SIZELESS = ONLY(ALLTOALLV) | ONLY(GATHERV) | ONLY(SCATTERV),
};

static inline bool collective_in(Collective collective, unsigned set) {
    return set & ONLY(collective);
}

/* Lower case, without "MPI_". */
const char *collective_name(Collective collective);

/* Takes any letter case, with or without "MPI_". */
bool collective_find(const char *name, Collective *collective);
