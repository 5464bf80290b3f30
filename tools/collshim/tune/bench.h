/* Times cells by running collshim-bench under the user's launcher. One launch tries a different
 * strategy in each cell, through a rules file. */
#pragma once

#include "tools/collshim/support/job.h"
#include "tools/collshim/support/report.h"
#include "tools/collshim/tune/cell.h"

typedef struct {
    char *const *launcher;
    char *program, *rules_path, *output_path;
    Environment environment;
    Progress progress;
    double start, budget_seconds;
    int ranks, nodes;
    double empty_seconds;  /* what a launch with nothing to measure takes */
    double latest_seconds; /* what the latest launch took */
    double slice_seconds;  /* for each measurement */
} Bench;

typedef struct {
    Cell *cell;
    Trial *trial;
    int point;
    double seconds; /* the result, for one call */
} Probe;

/* A call is timed among others that may overlap it, or alone. Programs do both. */
typedef enum { PACE_BACK_TO_BACK, PACE_ISOLATED } Pace;

/* Launches once to learn the size of the job. Exits if that fails. The budget runs from `start`. */
Bench bench_create(char *const *launcher, double start, double budget_seconds);
void bench_free(Bench *bench);

/* Whether `seconds` more would end within the first `share` of the budget. */
bool bench_has_time(const Bench *bench, double seconds, double share);

/* The pace that decides on this allocation. */
Pace bench_pace(const Bench *bench);

/* False if the launch had to be stopped at `share` of the budget. Exits after a failure or a
 * signal. The probes of one cell must follow each other and share their trial. */
bool bench_measure(Bench *bench, const char *activity, Probe *probes, int count, Pace pace,
                   double share);

/* As bench_measure, with the profiler, which distorts the times. The caller frees the report. */
bool bench_profile(Bench *bench, const char *activity, Probe *probes, int count, double share,
                   Report *report);

/* The nodes that the cell's communicator spans in the benchmark. */
int bench_nodes(const Bench *bench, const Cell *cell);

/* Adds the result to the samples of its trial. */
void probe_record(const Probe *probe);

/* The rule that has `trial` serve `bytes` of the cell, on this allocation only. */
Rule bench_rule(const Bench *bench, const Cell *cell, const Trial *trial, Interval bytes);
