/* A collective among the peers of a channel, as an operation that never waits. */
#pragma once

#include "shim/shm/allgather.h"
#include "shim/shm/broadcast.h"
#include "shim/shm/exchange.h"
#include "shim/shm/reduction.h"
#include "shim/shm/scan.h"

typedef enum {
    NODE_BROADCAST,
    NODE_ALLGATHER,
    NODE_REDUCTION,
    NODE_SCAN,
    NODE_EXCHANGE,
    NODE_BARRIER
} NodeKind;

typedef struct {
    Channel *channel;
    NodeKind kind;
    bool meets;
    unsigned faults; /* see Fault */
    union {
        Broadcast broadcast;
        Allgather allgather;
        Reduction reduction;
        Scan scan;
        Exchange exchange;
        int barrier_distance;
    };
} NodeOperation;

/* A chunk must hold an element, in the tightest geometry too. */
enum { NODE_MAX_ELEMENT_BYTES = 8 << 10 };

void node_start(NodeOperation *node, Channel *channel, const NodeTask *task);

/* Does what can be done now, and returns whether that was all. */
bool node_advance(NodeOperation *node);
