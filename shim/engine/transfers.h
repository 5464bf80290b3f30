/* Runs a direct plan, whose messages go from the program's send buffer to its receive buffer. Only
 * the two ranks of a message know its length, so it goes in pieces of an agreed size, and a shorter
 * piece ends it. That bounds the room for blocks that must be packed. */
#pragma once

#include "policies/plan.h"
#include "shim/data/blocks.h"
#include "shim/engine/wire.h"

typedef struct Transfer Transfer;

typedef struct {
    const Lane *lane;
    const Blocks *send, *receive;
    bool in_place; /* a receive replaces the block that the step after it sends */
    size_t piece_bytes;
    int start, end, open; /* the steps of the round, and how many have not ended */
    Transfer *list;
    Wire wire;
    int error; /* the first; the plan still runs to its end, so that no peer hangs */
} Transfers;

/* Set `lane`, the sides, `in_place` and perhaps `piece_bytes`, and zero the rest. No rank has more
 * than `most_peers` in a round, and all agree on that number. */
void transfers_start(Transfers *transfers, const Communicator *state, const Side *side,
                     uint64_t shape, int most_peers);

/* Does what can be done now, and returns whether that was all. */
bool transfers_advance(Transfers *transfers);
