/* What differs between collectives that run by a plan: how a segment is taken from the program's
 * buffers and put back, and what shared memory does on the way. */
#pragma once

#include "shim/net/executor.h"
#include "shim/operands.h"

typedef struct {
    Flow flow; /* first, so that a hook can get from it to the rest */
    const Operands *operands;
    int rank, ranks;
    size_t bytes;   /* of the whole message */
    size_t *shares; /* where each rank's share of a reduce-scatter starts */
    /* With shared memory as the stage inside the node: its channel, and the leader's place in it.
     * A rank that is alone on its node has none. */
    Channel *channel;
    int leader;
} Planned;

/* Sets the flow's hooks, once it has its plan. */
void hooks_install(Planned *planned);

/* The length of one rank's block in an allgather, alltoall or reduce-scatter. */
size_t share_bytes(const Planned *planned, int rank);
