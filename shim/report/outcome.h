/* What became of a call, for the report. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int strategy;
    int passed;         /* the strategy that gave way, if there are obstacles */
    unsigned obstacles; /* that it gave way to */
    unsigned met;       /* all that the call met */
    bool lost_race;     /* the library has the call since it measured faster */
    size_t bytes;
} Outcome;
