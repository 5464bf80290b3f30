/* Gather, scatter, alltoall and the calls among neighbours: a message for each pair of ranks with
 * something to move.
 *
 * A long block may be lent: its note holds its address, and the reader takes it in one copy. The
 * kernel may refuse that, so a second pass sends what was refused through the ring after all. */
#pragma once

#include "shim/shm/task.h"

/* One direction's way through the peers. */
typedef struct {
    const Blocks *blocks;
    const Edge *edges; /* NULL if each step has the peer of exchange_peer, and its block */
    int step, steps;
    size_t offset;          /* within the block */
    bool has_chosen, lends; /* how to send it */
    bool needs_second_pass, in_second_pass;
} Sweep;

typedef struct {
    Sweep out, in;
    int root;
    bool in_place;
    size_t chunk_bytes;
    bool may_lend;
    bool takes_few_turns;     /* on a crowded node, to go round all readers */
    size_t own_bytes, copied; /* of the rank's block for itself */
} Exchange;

void exchange_start(Exchange *exchange, const Channel *channel, const NodeTask *task);
bool exchange_advance(Exchange *exchange, Channel *channel, unsigned *faults);
