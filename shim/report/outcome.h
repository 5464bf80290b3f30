/* What became of a call, for the report. */
#pragma once

#include <stddef.h>

typedef struct {
    int strategy;
    int passed;         /* the strategy that gave way, if there are obstacles */
    unsigned obstacles; /* that it gave way to */
    size_t bytes;
} Outcome;
