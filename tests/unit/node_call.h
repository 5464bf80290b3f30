// Series of collectives on a pretend node. Every value is a function of the call, its source, its
// target and its index, so a chunk that is overwritten before it is read gives a wrong result.
#pragma once

#include "tests/unit/node_machine.h"

typedef struct {
    Collective collective;
    int root;
    int words;              // in a block; a v-form's blocks hold 0 to 2 times as many
    ShmAlgorithm algorithm; // SHM_BEST for the built-in choice
    int chunk_bytes;
    bool in_place, in_rank_order;
} NodeCall;

// Each rank makes all the calls on each of the communicators, which it keeps going side by side.
// Ranks take steps in a seeded order, and some of them far more often than others. It fails the
// test on a wrong value, and if they stop getting anywhere.
void calls_run(const Machine *machine, Channel **const *communicators, int communicator_count,
               const NodeCall *calls, int call_count, uint32_t seed);
