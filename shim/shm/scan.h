/* Scans, which fold from the left: ((0 1) 2) 3. In a chain each rank folds its input into what the
 * rank before it has posted, chunk by chunk. A flat scan is one chunk, which each rank reads from
 * all the ranks before it. */
#pragma once

#include "shim/shm/task.h"

typedef struct {
    Reducer *reducer;
    Buffer input, output;
    Cut cut;
    bool is_flat, is_exclusive;
    uint32_t chunk;
    int heard; /* in a flat scan: -1 until this rank has posted, then how many it has read */
} Scan;

void scan_start(Scan *scan, const Channel *channel, const NodeTask *task);
bool scan_advance(Scan *scan, Channel *channel, unsigned *faults);
