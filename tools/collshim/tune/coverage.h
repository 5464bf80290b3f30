/* tune --for: the cells that are worth tuning in a report, and the time that they leave out. */
#pragma once

#include "tools/collshim/support/report.h"
#include "tools/collshim/tune/cell.h"

/* Why some of the time in collectives is not tuned. */
typedef enum {
    GAP_WAITING,
    GAP_NO_RULE,
    GAP_NOT_CHOSEN,
    GAP_MORE_RANKS,
    GAP_TRIVIAL,
    GAP_BUDGET,
    GAP_COUNT
} Gap;

/* What may be tuned. */
typedef struct {
    Calls calls;
    int ranks, most_cells;
} Scope;

typedef struct {
    Cells cells; /* the caller frees them */
    double run_seconds, collective_seconds, gap_seconds[GAP_COUNT];
    int ranks;
    bool includes_waiting, is_partial;
} Coverage;

Coverage coverage_create(const Report *report, const Scope *scope);

/* The share of the time that is not tuned, and why. */
void coverage_print(FILE *out, const Coverage *coverage);
