/* Judges a variant against the baseline, and withholds a verdict that the runs cannot support. */
#pragma once

#include "base/statistics.h"
#include "tools/collshim/ab/experiment.h"

typedef enum { DOUBT_NONE, DOUBT_FEW_RUNS, DOUBT_COARSE_METRIC, DOUBT_STALLS } Doubt;

typedef struct {
    Comparison comparison; /* of the usual run: the extremes are trimmed */
    double total_speedup;  /* of all the paired runs together; NAN if there are none */
    Doubt doubt;           /* why the verdict is VERDICT_NONE */
} Outcome;

Outcome variant_judge(const Experiment *experiment, const Variant *variant);

/* NULL for DOUBT_NONE. */
const char *doubt_name(Doubt doubt);
