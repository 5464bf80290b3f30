/* A report as one HTML page. */
#pragma once

#include "profile/report.h"

#include <stdio.h>

typedef struct {
    const Report *report;
    int top; /* rows and sites to show */
} ReportPage;

/* For output_write, with a ReportPage. */
void report_print_page(FILE *out, const void *data);
