/* The strategy `bundled`: gathers, scatters and alltoalls with one message for each pair of nodes.
 *
 *      node A            node B
 *    0 --+                 +-- 4
 *    1 --+--> 2 <---> 7 ---+-- 5
 *    3 --+                 +-- 6
 *
 * Each rank is its node's agent for some of the other nodes. It collects what its node has for
 * them, swaps that with their agents, and hands out what they sent.
 *
 * A bundle has an entry for each block: its length, and its bytes if it is short. So no rank needs
 * to know another's sizes. The long blocks then go directly. */
#pragma once

#include "shim/call/operands.h"
#include "shim/engine/transfers.h"
#include "shim/shm/node.h"

typedef enum {
    LEG_COLLECT,
    LEG_SWAP,
    LEG_HAND_OUT,
    LEG_LONG_INSIDE,
    LEG_LONG_OUTSIDE,
    LEG_COUNT
} Leg;

typedef struct {
    const Communicator *state;
    const Operands *operands;
    const Topology *topology;
    int node, place, places; /* this rank's node, its place there, and that node's size */
    size_t short_bytes;
    Leg leg;
    /* The leg's messages, by partner. */
    int *partners, partner_count;
    Buffer *out, *in;
    Blocks out_blocks, in_blocks;
    const char **unread; /* where the next entry of each bundle that has come in starts */
    bool *is_long;       /* by rank: its block for this one */
    bool has_long;
    char *out_room, *in_room;
    struct Workspace *workspace;
    unsigned faults;
    int error;
    Lane lane;
    bool is_in_node;
    union {
        NodeOperation in_node;
        Transfers transfers;
    };
} Bundles;

/* It must not move until it is over. */
void bundles_start(Bundles *bundles, const Communicator *state, const Operands *operands);

/* Does what can be done now, and returns whether that was all. */
bool bundles_advance(Bundles *bundles);

/* Frees the memory that is kept from call to call. */
void bundles_stop(void);
