#include "profile/report.h"

#include "base/memory.h"
#include "policies/collective.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double report_seconds(const Report *report) {
    double seconds = 0;
    for (int index = 0; index < report->row_count; index++)
        seconds += report->rows[index].seconds;
    return seconds;
}

double report_wait_seconds(const Report *report) {
    double seconds = 0;
    for (int index = 0; index < report->row_count; index++)
        seconds += report->rows[index].seconds - row_transfer_seconds(&report->rows[index]);
    return seconds;
}

bool row_is_reroutable(const ReportRow *row) {
    Collective collective;
    Form form;
    return row->comm_size > 1 && collective_find(row->collective, &collective, &form);
}

double row_transfer_seconds(const ReportRow *row) {
    return isnan(row->wait_seconds) ? row->seconds : fmax(row->seconds - row->wait_seconds, 0);
}

double report_rerouted_share(const Report *report) {
    double calls = 0, rerouted = 0;
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++) {
        if (!row_is_reroutable(row))
            continue;
        calls += (double)row->calls;
        rerouted += strcmp(row->strategy, "native") ? (double)row->calls : 0;
    }
    return calls > 0 ? rerouted / calls : NAN;
}

const char *report_common_obstacle(const Report *report) {
    const char *reason = NULL;
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++) {
        if (row->max_bytes > 0 && strcmp(row->strategy, "native") != 0)
            return NULL;
        if (!reason && *row->reason)
            reason = row->reason;
    }
    return reason;
}

const ReportRace *report_race_of(const Report *report, const ReportRow *row) {
    enum { LEAST_CLASS_BYTES = 8 };
    for (const ReportRace *race = report->races; race < report->races + report->race_count; race++)
        if (race->comm_size == row->comm_size && strcmp(race->collective, row->collective) == 0 &&
            (!race->max_bytes || race->max_bytes == GREATER(row->max_bytes, LEAST_CLASS_BYTES)))
            return race;
    return NULL;
}

static int compare_times(const void *a, const void *b) {
    const ReportRow *left = a, *right = b;
    return (left->seconds < right->seconds) - (left->seconds > right->seconds);
}

ReportRow *report_rows_by_time(const Report *report) {
    ReportRow *rows = allocate(report->row_count, sizeof *rows);
    for (int index = 0; index < report->row_count; index++)
        rows[index] = report->rows[index];
    qsort(rows, report->row_count, sizeof *rows, compare_times);
    return rows;
}
