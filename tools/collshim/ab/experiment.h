/* Runs the job under every variant: warm-up, then rounds in which each runs once, shuffled. */
#pragma once

#include "tools/collshim/ab/check.h"
#include "tools/collshim/ab/variant.h"

typedef struct {
    char *const *command;
    Variant *variants; /* the first is the baseline */
    int variant_count;
    int warm_ups, runs, profiled_runs; /* of each variant; profiled_runs <= runs */
    double timeout_seconds;            /* 0: from the baseline's time */
    const char *metric_text;
    regex_t *metric; /* or NULL */
    Check check;
    bool higher_is_better;
    char *report_path; /* where profiled runs write */
} Experiment;

/* Fills in the variants. Stops early, with what it has, if the baseline fails or a signal arrives.
 */
void experiment_run(Experiment *experiment);
