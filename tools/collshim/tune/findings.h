/* What tuning found, as a rules file and as a table. */
#pragma once

#include "tools/collshim/tune/bench.h"

typedef struct {
    const Bench *bench;
    const Cells *cells;
} Findings;

/* Each takes Findings, in the form that output_write calls. */
void findings_print_rules(FILE *out, const void *findings);
void findings_print_table(FILE *out, const void *findings);
