#include "policies/collective.h"

#include "base/text.h"

#include <strings.h>

static const char *const NAMES[COLLECTIVE_COUNT] = {
    [BCAST] = "bcast",
    [REDUCE] = "reduce",
    [ALLREDUCE] = "allreduce",
    [BARRIER] = "barrier",
    [ALLGATHER] = "allgather",
    [ALLGATHERV] = "allgatherv",
    [ALLTOALL] = "alltoall",
    [ALLTOALLV] = "alltoallv",
    [GATHER] = "gather",
    [GATHERV] = "gatherv",
    [SCATTER] = "scatter",
    [SCATTERV] = "scatterv",
    [REDUCE_SCATTER] = "reduce_scatter",
    [REDUCE_SCATTER_BLOCK] = "reduce_scatter_block",
};

const char *collective_name(Collective collective) {
    return NAMES[collective];
}

bool collective_find(const char *name, Collective *collective) {
    if (strncasecmp(name, "mpi", 3) == 0 && (name[3] == '_' || name[3] == '-'))
        name += 4;
    for (*collective = 0; *collective < COLLECTIVE_COUNT; ++*collective)
        if (text_same_name(name, NAMES[*collective]))
            return true;
    return false;
}
