/* What differs between collectives that run by a plan: how a batch is taken from the program's
 * buffers and put back, and what shared memory does on the way. */
#pragma once

#include "shim/call/operands.h"
#include "shim/engine/executor.h"
#include "shim/shm/node.h"

typedef struct {
    const Communicator *state;
    Operands *operands;
    Executor executor;
    size_t bytes;   /* of the whole message */
    size_t *shares; /* where each rank's share of a reduce-scatter starts */
    unsigned faults;
    /* With shared memory as the stage inside the node: its channel, and the leader's place in it.
     * A rank that is alone on its node has none. */
    Channel *channel;
    int leader;
    uint32_t salt;
    bool node_is_busy;
    NodeOperation node;
    Blocks node_send, node_receive;
} Staging;

/* `enter` comes before a batch's steps, and the other two after them. All ranks of a node call them
 * in one and the same order, so the first two may start an operation in shared memory, which ends
 * before the next is called. Any may be NULL. */
typedef struct {
    void (*enter)(Staging *staging, Batch *batch);
    void (*spread)(Staging *staging, Batch *batch);
    void (*leave)(Staging *staging, Batch *batch);
} Stages;

const Stages *stages_of(Collective collective);

/* The length of one rank's block in an allgather, alltoall or reduce-scatter. */
size_t share_bytes(const Staging *staging, int rank);
