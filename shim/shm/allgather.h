/* Allgather: every rank writes its block once, and reads all the others', a chunk of each in turn.
 * A writer's first note says how long its block is and how it is cut. */
#pragma once

#include "shim/shm/task.h"

typedef struct {
    Buffer own;
    const Blocks *all;
    Cut cut;
    uint32_t written, read; /* chunks */
    int distance;           /* to the writer that is next */
    bool has_more;          /* some writer has a chunk after the one being read */
    bool has_read_all;
} Allgather;

void allgather_start(Allgather *gather, const Channel *channel, const NodeTask *task);
bool allgather_advance(Allgather *gather, Channel *channel, unsigned *faults);
