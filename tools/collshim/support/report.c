#include "tools/collshim/support/report.h"

#include "base/memory.h"
#include "policies/collective.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool row_read(ReportRow *row, json_t *object, Problem *problem) {
    json_error_t error;
    row->reason = "";
    if (json_unpack_ex(object, &error, 0, "{s:s, s:s, s:i, s:I, s:I, s:F, s?s}", "collective",
                       &row->collective, "strategy", &row->strategy, "comm_size", &row->comm_size,
                       "max_bytes", &row->max_bytes, "calls", &row->calls, "seconds", &row->seconds,
                       "reason", &row->reason))
        return problem_set(problem, "%s", error.text);
    json_t *wait = json_object_get(object, "wait_seconds");
    row->wait_seconds = json_is_number(wait) ? json_number_value(wait) : NAN;
    if (row->comm_size < 1 || row->max_bytes < 0 || row->calls < 0 || row->seconds < 0)
        return problem_set(problem, "a size, count or time is out of range");
    return true;
}

static bool document_read(Report *report, const char *text, Problem *problem) {
    json_error_t error;
    report->document = json_loads(text, 0, &error);
    if (!report->document)
        return problem_set(problem, "line %d: %s", error.line, error.text);
    int format;
    json_t *rows;
    if (json_unpack_ex(report->document, &error, 0, "{s:i, s:i, s:i, s:o}", "format", &format,
                       "ranks", &report->ranks, "nodes", &report->nodes, "rows", &rows))
        return problem_set(problem, "%s", error.text);
    if (format != 1)
        return problem_set(problem, "its format is %d, not 1", format);
    if (!json_is_array(rows))
        return problem_set(problem, "its rows are not a list");
    report->seconds = json_number_value(json_object_get(report->document, "seconds"));
    report->is_partial = json_is_true(json_object_get(report->document, "partial"));
    report->row_count = (int)json_array_size(rows);
    report->rows = allocate(report->row_count, sizeof *report->rows);
    for (int index = 0; index < report->row_count; index++)
        if (!row_read(&report->rows[index], json_array_get(rows, index), problem))
            return problem_locate(problem, "row %d", index + 1);
    return true;
}

bool report_read(Report *report, const char *path, Problem *problem) {
    *report = (Report){0};
    char *text = text_read_file(path, problem);
    if (!text)
        return false;
    bool good = document_read(report, text + (strncmp(text, "\xEF\xBB\xBF", 3) ? 0 : 3), problem);
    free(text);
    if (!good)
        report_free(report);
    return good || problem_locate(problem, "'%s' is not a report of COLLSHIM_REPORT", path);
}

void report_free(Report *report) {
    free(report->rows);
    json_decref(report->document);
    *report = (Report){0};
}

double report_seconds(const Report *report) {
    double seconds = 0;
    for (int index = 0; index < report->row_count; index++)
        seconds += report->rows[index].seconds;
    return seconds;
}

double report_rerouted_share(const Report *report) {
    double calls = 0, rerouted = 0;
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++) {
        Collective collective;
        Form form;
        if (row->comm_size < 2 || !collective_find(row->collective, &collective, &form) ||
            form != FORM_BLOCKING)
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
