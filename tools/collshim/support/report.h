/* Reads the JSON that the library writes under COLLSHIM_REPORT. */
#pragma once

#include "base/text.h"

#include <jansson.h>

typedef struct {
    const char *collective, *strategy, *reason;
    int comm_size;
    json_int_t max_bytes, calls;
    double seconds;
    double wait_seconds; /* part of `seconds`; NAN if it was not measured */
} ReportRow;

typedef struct {
    int ranks, nodes, row_count;
    double seconds; /* from MPI_Init to MPI_Finalize */
    bool is_partial;
    ReportRow *rows;
    json_t *document; /* owns the rows' strings */
} Report;

/* On failure there is nothing to free. */
bool report_read(Report *report, const char *path, Problem *problem);
void report_free(Report *report);

/* The time in all the calls. */
double report_seconds(const Report *report);

/* Of the calls that a strategy could serve, the share not left native; NAN if there are none. */
double report_rerouted_share(const Report *report);

/* If all calls with data stayed native and the report says why, the first reason; otherwise NULL.
 */
const char *report_common_obstacle(const Report *report);
