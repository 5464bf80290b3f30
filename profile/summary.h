/* A report on one screen: for COLLSHIM_REPORT=1 and for `collshim report`. */
#pragma once

#include "base/format.h"
#include "profile/report.h"

#include <stdio.h>

enum { SUMMARY_ROWS = 10, SUMMARY_COLUMNS = 12 };

static inline int summary_site_count(int top) {
    return (top + 1) / 2;
}

/* Shows the `top` costliest rows, and some call sites. */
void summary_print_report(const Report *report, int top, FILE *out);

/* The parts that the page shares. The first two columns are names, and the rest figures. */
extern const char *const SUMMARY_HEADINGS[SUMMARY_COLUMNS];
void summary_cells(const Report *report, const ReportRow *row, Label cells[SUMMARY_COLUMNS]);
Label summary_share(const Report *report, double seconds);

/* Its file and line, or else its object and offset. The caller frees it. */
char *summary_place(const ReportSite *site);
