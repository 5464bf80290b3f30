/* What an experiment shows, worked out once for the three ways to present it. */
#pragma once

#include "base/statistics.h"
#include "tools/collshim/ab/breakdown.h"
#include "tools/collshim/ab/experiment.h"

/* Medians over a variant's runs. What is not known is NAN. */
typedef struct {
    double seconds, figure;
    double collective_seconds, collective_share; /* the share is of the wall time */
    double rerouted_share;                       /* of the calls that could have been */
    Comparison comparison;
} Summary;

typedef struct {
    const Experiment *experiment;
    char *command;      /* printable */
    Summary *summaries; /* one for each variant */
    Breakdown breakdown;
    double ceiling;   /* the baseline's speed-up if its collectives took no time */
    int ranks, nodes; /* 0 if nothing was profiled */
    char *headline;
    json_t *notes; /* printable sentences: what else the reader should know */
} Results;

Results results_create(const Experiment *experiment);
void results_free(Results *results);

/* "1.22 to 1.40", or nothing. */
Label summary_interval(const Summary *summary);

/* Each takes Results, in the form that output_write calls. */
void results_print_text(FILE *out, const void *results);
void results_print_json(FILE *out, const void *results);
void results_print_page(FILE *out, const void *results);
