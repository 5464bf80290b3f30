/* Times a cell in batches. Every rank of the world takes part, and all get the same figures. */
#pragma once

#include "tools/bench/cell.h"

typedef struct {
    int calls; /* in each batch */
    int batches;
    double seconds[MAX_BATCHES]; /* per call, on the batch's slowest rank */
} Timing;

void timing_measure(Timing *timing, Cell *cell);
