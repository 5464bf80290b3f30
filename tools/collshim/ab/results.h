/* What an experiment shows, worked out once for the three ways to present it. */
#pragma once

#include "tools/collshim/ab/breakdown.h"
#include "tools/collshim/ab/verdict.h"

/* Medians over a variant's runs. What is not known is NAN. */
typedef struct {
    double seconds, figure;
    Spent collectives;
    double collective_share; /* of the wall time, without waiting; NAN under --metric */
    double rerouted_share;   /* of the calls that could have been */
    Outcome outcome;
} Summary;

typedef struct {
    const Experiment *experiment;
    char *command;      /* printable */
    Summary *summaries; /* one for each variant */
    Breakdown breakdown;
    double ceiling;   /* the baseline's speed-up if its collectives did nothing but wait */
    int ranks, nodes; /* 0 if nothing was profiled */
    char *headline;
    json_t *notes; /* printable sentences: what else the reader should know */
} Results;

Results results_create(const Experiment *experiment);
void results_free(Results *results);

/* Fills in the headline and the notes, from the rest. */
void results_annotate(Results *results);

/* "1.22 to 1.40", or nothing. */
Label summary_interval(const Summary *summary);

/* Each takes Results, in the form that output_write calls. */
void results_print_text(FILE *out, const void *results);
void results_print_json(FILE *out, const void *results);
void results_print_page(FILE *out, const void *results);
