/* One collective among the peers of a channel, as its algorithms see it. */
#pragma once

#include "policies/strategy.h"
#include "shim/data/blocks.h"
#include "shim/data/reducer.h"
#include "shim/shm/outbox.h"
#include "shim/shm/roles.h"

/* What went wrong with lengths. */
typedef enum {
    FAULT_TRUNCATED = 1, /* a message was longer than its buffer, or lengths had to be equal */
    FAULT_SHORT = 2,     /* a broadcast was shorter than this rank expected */
    FAULT_ABANDONED = 4, /* the call cannot be finished */
} Fault;

/* The messages of one direction, where a pair of peers may have any number of them. They are sorted
 * by the step in which the pair meets: see exchange_peer. */
typedef struct {
    int peer, block;
} Edge;

typedef struct {
    Edge *list;
    int count;
} Edges;

/* What it points to must last until the operation ends. */
typedef struct {
    Collective collective;
    int root;      /* a peer, or EVERYONE */
    bool in_place; /* of an alltoall: a peer's block replaces the one for that peer */
    const Blocks *send, *receive;
    Reducer *reducer;
    /* A reduce-scatter's result is the stretch of the whole that the channel's `offsets` give. */
    const Roles *roles;
    ShmAlgorithm algorithm;
    size_t chunk_bytes;             /* 0 leaves it to the algorithm */
    bool crowded;                   /* the peers take turns on the processors */
    uint32_t salt;                  /* anything else that the peers must agree on */
    const Edges *targets, *sources; /* among neighbours */
} NodeTask;

/* What the ranks of a correct call agree on, beside its signature. */
static inline uint32_t node_shape(Collective collective, ShmAlgorithm algorithm,
                                  size_t input_bytes) {
    return algorithm +
           (collective_has(collective, REDUCES) ? input_bytes * SHM_ALGORITHM_COUNT : 0);
}

/* The order in which a rank takes its peers where each pair has a message. Without a root, rank r
 * is paired with s - r in step s, so both directions of a pair come at the same time. */
static inline int exchange_steps(const Channel *channel, int root) {
    if (root == EVERYONE)
        return channel->size;
    return root == channel->rank ? channel->size - 1 : 1;
}

static inline int exchange_peer(const Channel *channel, int root, int step) {
    if (root == EVERYONE)
        return step >= channel->rank ? step - channel->rank : step - channel->rank + channel->size;
    return root == channel->rank ? peer_after(channel, step + 1) : root;
}
