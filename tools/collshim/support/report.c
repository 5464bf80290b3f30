#include "tools/collshim/support/report.h"

#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double number_in(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static Latecomer latecomer_in(const json_t *object) {
    double rank = number_in(object, "last_rank");
    return (Latecomer){rank >= 0 && rank <= INT_MAX ? (int)rank : -1,
                       number_in(object, "last_share")};
}

static bool row_read(void *item, json_t *object, Problem *problem) {
    ReportRow *row = item;
    json_error_t error;
    row->reason = "";
    if (json_unpack_ex(object, &error, 0, "{s:s, s:s, s:i, s:I, s:I, s:F, s?s}", "collective",
                       &row->collective, "strategy", &row->strategy, "comm_size", &row->comm_size,
                       "max_bytes", &row->max_bytes, "calls", &row->calls, "seconds", &row->seconds,
                       "reason", &row->reason))
        return problem_set(problem, "%s", error.text);
    bool is_unknown = json_is_true(json_object_get(object, "wait_unknown"));
    row->wait_seconds = is_unknown ? NAN : number_in(object, "wait_seconds");
    row->min_seconds = number_in(object, "min_seconds");
    row->max_seconds = number_in(object, "max_seconds");
    row->last = latecomer_in(object);
    if (row->comm_size < 1 || row->max_bytes < 0 || row->calls < 0 || row->seconds < 0 ||
        row->wait_seconds < 0)
        return problem_set(problem, "a size, count or time is out of range");
    return true;
}

static bool site_read(void *item, json_t *object, Problem *problem) {
    ReportSite *site = item;
    json_error_t error;
    site->file = "";
    return json_unpack_ex(object, &error, 0, "{s:s, s:I, s:F, s:s, s:s, s:s, s:I}", "collective",
                          &site->collective, "calls", &site->calls, "seconds", &site->seconds,
                          "function", &site->function, "object", &site->object, "build_id",
                          &site->build_id, "offset", &site->offset) == 0 ||
           problem_set(problem, "%s", error.text);
}

static bool race_read(void *item, json_t *object, Problem *problem) {
    ReportRace *race = item;
    json_error_t error;
    race->speedup = number_in(object, "speedup");
    race->other_bits_speedup = number_in(object, "other_bits_speedup");
    return json_unpack_ex(object, &error, 0, "{s:s, s:i, s:I}", "collective", &race->collective,
                          "comm_size", &race->comm_size, "max_bytes", &race->max_bytes) == 0 ||
           problem_set(problem, "%s", error.text);
}

typedef struct {
    const char *key, *noun;
    size_t size;
    bool (*read)(void *item, json_t *object, Problem *problem);
} List;

/* A list that is absent is empty. NULL on failure. */
static void *list_read(const Report *report, List list, int *count, Problem *problem) {
    json_t *array = json_object_get(report->document, list.key);
    bool good =
        !array || json_is_array(array) || problem_set(problem, "its %s are not a list", list.key);
    *count = (int)json_array_size(array);
    char *items = allocate(*count, list.size);
    for (int index = 0; good && index < *count; index++)
        good = list.read(items + index * list.size, json_array_get(array, index), problem) ||
               problem_locate(problem, "%s %d", list.noun, index + 1);
    if (good)
        return items;
    free(items);
    return NULL;
}

static bool lists_read(Report *report, Problem *problem) {
    report->rows = list_read(report, (List){"rows", "row", sizeof(ReportRow), row_read},
                             &report->row_count, problem);
    report->sites = list_read(report, (List){"sites", "site", sizeof(ReportSite), site_read},
                              &report->site_count, problem);
    report->races = list_read(report, (List){"races", "race", sizeof(ReportRace), race_read},
                              &report->race_count, problem);
    return report->rows && report->sites && report->races;
}

static bool document_read(Report *report, const char *text, Problem *problem) {
    json_error_t error;
    json_t *document = report->document = json_loads(text, 0, &error), *rows;
    if (!document)
        return problem_set(problem, "line %d: %s", error.line, error.text);
    int format;
    if (json_unpack_ex(document, &error, 0, "{s:i, s:i, s:i, s:o}", "format", &format, "ranks",
                       &report->ranks, "nodes", &report->nodes, "rows", &rows))
        return problem_set(problem, "%s", error.text);
    if (format != 1)
        return problem_set(problem, "its format is %d, not 1", format);
    report->seconds = json_number_value(json_object_get(document, "seconds"));
    report->is_partial = json_is_true(json_object_get(document, "partial")) ||
                         json_is_true(json_object_get(document, "aborted"));
    report->last = latecomer_in(document);
    return lists_read(report, problem);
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
    free(report->sites);
    free(report->races);
    json_decref(report->document);
    *report = (Report){0};
}
