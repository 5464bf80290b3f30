/* Broadcast. Readers follow the writer's notes, so they need not know the length or the cut. */
#pragma once

#include "shim/shm/task.h"

typedef struct {
    Buffer buffer;
    int source; /* -1 at the root */
    bool relays;
    Readers readers;
    Cut cut;       /* at the root */
    size_t offset; /* elsewhere */
    uint32_t chunk;
} Broadcast;

void broadcast_start(Broadcast *broadcast, const Channel *channel, const NodeTask *task);
bool broadcast_advance(Broadcast *broadcast, Channel *channel, unsigned *faults);
