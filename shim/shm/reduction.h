/* Reductions and the barrier, which is one without data. Each chunk climbs a tree, folded straight
 * out of the children's rings, and its result goes to those who want it:
 *
 *   flat     every rank that wants the result is a top, with all others as its children
 *   tree     the groups' leaders fold, under one top
 *   sliced   the chunks take turns among several tops; in a reduce-scatter each share has its owner
 *
 * A rank posts, folds and copies results at three paces, each in the order of the chunks and into a
 * stream of its own. So a chunk waits only for earlier chunks, and the smallest rings will do. */
#pragma once

#include "shim/shm/task.h"

typedef struct {
    Reducer *reducer;
    Buffer input, output;
    size_t output_from; /* where the output lies within the whole result */
    const Roles *roles;
    ShmAlgorithm algorithm;
    int root;
    bool by_shares;
    size_t chunk_bytes;
    uint32_t chunks, posted, folded, copied;
} Reduction;

void reduction_start(Reduction *reduction, const Channel *channel, const NodeTask *task);
bool reduction_advance(Reduction *reduction, Channel *channel, unsigned *faults);
