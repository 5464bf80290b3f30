#include "shim/report/report.h"

#include "base/memory.h"
#include "shim/report/findings.h"
#include "shim/report/output.h"
#include "shim/report/tally.h"

#include <inttypes.h>
#include <stdlib.h>

enum { REPORT_FORMAT = 1 };

typedef struct {
    Row *rows;
    int count;
    double seconds;
    bool aborted;
} Report;

static double start_seconds;
static uint64_t start_ticks;

void report_start(void) {
    start_seconds = PMPI_Wtime();
    start_ticks = tally_ticks();
}

/* Returns the time since the start, and turns the rows' times into shares of `ranks` ranks. */
static double stop_clock(int ranks) {
    double seconds = PMPI_Wtime() - start_seconds;
    uint64_t ticks = tally_ticks() - start_ticks;
    tally_scale(seconds / (double)GREATER(ticks, 1) / ranks);
    return seconds;
}

static uint64_t max_bytes(const Row *row) {
    return row->key.bucket ? UINT64_C(1) << (row->key.bucket - 1) : 0;
}

static void print_reason(const RowKey *key, FILE *out) {
    if (key->obstacle)
        fprintf(out, "%s %s", STRATEGIES[key->passed].name, obstacle_text(key->obstacle - 1));
}

static void print_json(const void *content, FILE *out) {
    const Report *report = content;
    fprintf(out,
            "{\"format\": %d, \"ranks\": %d, \"nodes\": %d, \"seconds\": %.6f,%s\n \"rows\": [",
            REPORT_FORMAT, job.ranks, job.topology.nodes, report->seconds,
            report->aborted ? " \"aborted\": true," : "");
    for (const Row *row = report->rows; row < report->rows + report->count; row++) {
        fprintf(out,
                "%s\n  {\"collective\": \"%s\", \"strategy\": \"%s\", \"comm_size\": %" PRId64
                ", \"max_bytes\": %" PRIu64 ", \"calls\": %" PRIu64
                ", \"seconds\": %.9f, \"reason\": \"",
                row == report->rows ? "" : ",", row_name(&row->key),
                STRATEGIES[row->key.strategy].name, row->key.ranks, max_bytes(row), row->calls,
                row->time);
        print_reason(&row->key, out);
        fputs("\"}", out);
    }
    fputs("],\n \"races\": [", out);
    findings_print_json(out);
    fputs("]}\n", out);
}

static void print_table(const void *content, FILE *out) {
    const Report *report = content;
    fprintf(out, "collshim: report for %d ranks on %d node%s, %.3f s%s\n", job.ranks,
            job.topology.nodes, job.topology.nodes == 1 ? "" : "s", report->seconds,
            report->aborted ? ", as far as the aborting rank saw it" : "");
    fprintf(out, "  %-20s %-17s %7s %9s %11s %11s  %s\n", "collective", "strategy", "ranks",
            "max bytes", "calls", "seconds", "reason");
    for (const Row *row = report->rows; row < report->rows + report->count; row++) {
        char size[SIZE_TEXT_BYTES];
        fprintf(out, "  %-20s %-17s %7" PRId64 " %9s %11" PRIu64 " %11.6f%s", row_name(&row->key),
                STRATEGIES[row->key.strategy].name, row->key.ranks,
                text_from_size(max_bytes(row), size), row->calls, row->time,
                row->key.obstacle ? "  " : "");
        print_reason(&row->key, out);
        fputc('\n', out);
    }
    findings_print_table(out);
}

/* In a v-form, ranks whose sizes differ from the counting rank's fill rows with no calls. Their
 * time goes to the row before or after, of the same kind of call. */
static void absorb_empty_rows(Report *report) {
    int kept = 0;
    for (int i = 0; i < report->count; i++) {
        Row row = report->rows[i], *last = &report->rows[GREATER(kept - 1, 0)];
        bool alike = kept && last->key.event == row.key.event && last->key.form == row.key.form &&
                     last->key.ranks == row.key.ranks && last->key.strategy == row.key.strategy;
        if (!alike || (last->calls && row.calls)) {
            report->rows[kept++] = row;
            continue;
        }
        row.time = last->time += row.time;
        *last = row.calls ? row : *last;
    }
    report->count = kept;
}

static void write_report(double seconds, bool aborted) {
    Report report = {.seconds = seconds, .aborted = aborted};
    report.rows = tally_rows(&report.count);
    for (int i = 0; aborted && i < report.count; i++)
        report.rows[i].calls = report.rows[i].seen;
    absorb_empty_rows(&report);
    const char *path = job.options.report_path;
    if (!*path || !output_save(path, print_json, &report))
        output_print(print_table, &report, stderr);
    free(report.rows);
}

static void *list_rows(int *count) {
    return tally_rows(count);
}

static void merge_row(const void *row) {
    tally_merge(row);
}

void report_finish(void) {
    if (!job.options.report)
        return;
    /* Some ranks may be dead, so rank 0 tells only what it has seen. */
    if (job.obstacles & ONLY(OBSTACLE_FAULT_TOLERANCE)) {
        if (job.rank == 0)
            write_report(stop_clock(1), false);
        return;
    }
    double seconds = stop_clock(job.ranks);
    output_gather(&(Records){sizeof(Row), list_rows, merge_row});
    if (job.rank == 0)
        write_report(seconds, false);
}

void report_abort(void) {
    static atomic_flag written = ATOMIC_FLAG_INIT;
    if (job.running && job.options.report && !atomic_flag_test_and_set(&written))
        write_report(stop_clock(1), true);
}
