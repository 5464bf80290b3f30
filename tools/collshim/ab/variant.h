/* One way to run the job, and what its runs have given so far. */
#pragma once

#include "tools/collshim/support/job.h"
#include "tools/collshim/support/report.h"

typedef struct {
    Report report;
    double seconds; /* of the whole run */
} Profile;

typedef struct {
    char *name; /* printable */
    bool has_shim;
    /* Timed runs never carry the profiler, which `off` could not. Profiled runs of `off` use
     * the library with everything left native. */
    Environment timed, profiled;

    int run_count;             /* run i belongs to round i */
    double *seconds, *figures; /* a figure is the --metric, or else the seconds again */
    int profile_count;
    Profile *profiles;
    bool unreported;                 /* a profiled run left no report */
    int partial_count;               /* reports of runs that never finalized, which are not kept */
    char *failure;                   /* NULL unless it failed */
    char *output_path, *output_tail; /* of the run that failed */
} Variant;

/* `text` is off, a strategy, COLLSHIM_ assignments or a rules file. Refuses a bad one. */
void variant_create(Variant *variant, const char *text, int runs, const char *report_path);
void variant_free(Variant *variant);
