/* A collective among the peers of a channel, as an operation that never waits. The algorithms are
 * in headers, so that an entry point shrinks to the few instructions that its collective needs. */
#pragma once

#include "shim/shm/allgather.h"
#include "shim/shm/broadcast.h"
#include "shim/shm/exchange.h"
#include "shim/shm/reduction.h"
#include "shim/shm/stall.h"

typedef enum { NODE_BROADCAST, NODE_ALLGATHER, NODE_REDUCTION, NODE_EXCHANGE } NodeKind;

typedef struct {
    Channel *channel;
    NodeKind kind;
    bool meets;
    unsigned faults; /* see Fault */
    union {
        Broadcast broadcast;
        Allgather allgather;
        Reduction reduction;
        Exchange exchange;
    };
} NodeOperation;

/* A chunk must hold an element, in the tightest geometry too. */
enum { NODE_MAX_ELEMENT_BYTES = 8 << 10 };

static inline NodeKind node_kind(const NodeTask *task) {
    if (collective_has(task->collective, REDUCES | NO_DATA))
        return NODE_REDUCTION;
    if (!collective_has(task->collective, SENDS_EACH | RECEIVES_EACH))
        return NODE_BROADCAST;
    bool is_shared = collective_in(task->collective, ALLGATHERS) && task->algorithm != SHM_PAIRS;
    return is_shared ? NODE_ALLGATHER : NODE_EXCHANGE;
}

static inline void node_start(NodeOperation *node, Channel *channel, const NodeTask *task) {
    Collective collective = task->collective;
    uint32_t shape = task->algorithm;
    node->channel = channel;
    node->kind = node_kind(task);
    node->meets = collective_in(collective, SYNCHRONIZING) && task->root == EVERYONE;
    node->faults = 0;
    if (node->kind == NODE_BROADCAST) {
        broadcast_start(&node->broadcast, channel, task);
    } else if (node->kind == NODE_ALLGATHER) {
        allgather_start(&node->allgather, channel, task);
    } else if (node->kind == NODE_EXCHANGE) {
        exchange_start(&node->exchange, channel, task);
    } else {
        reduction_start(&node->reduction, channel, task);
        shape += (uint32_t)node->reduction.input.bytes * SHM_ALGORITHM_COUNT;
    }
    channel_begin(channel, signature_of(collective, task->root) ^ task->salt << 20, shape,
                  !collective_has(collective, LOCAL_SIZES));
}

/* Does what can be done now, and returns whether that was all. */
static inline bool node_advance(NodeOperation *node) {
    Channel *channel = node->channel;
    bool is_over;
    if (node->kind == NODE_BROADCAST)
        is_over = broadcast_advance(&node->broadcast, channel, &node->faults);
    else if (node->kind == NODE_ALLGATHER)
        is_over = allgather_advance(&node->allgather, channel, &node->faults);
    else if (node->kind == NODE_EXCHANGE)
        is_over = exchange_advance(&node->exchange, channel, &node->faults);
    else
        is_over = reduction_advance(&node->reduction, channel, &node->faults);
    if (node->faults & FAULT_ABANDONED)
        channel_abandon(channel);
    else if (is_over)
        channel_finish(channel, node->meets);
    return is_over || (node->faults & FAULT_ABANDONED);
}
