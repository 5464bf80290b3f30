#include "profile/summary.h"

#include "base/memory.h"
#include "base/table.h"
#include "profile/advice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FUNCTION_COLUMNS = 44 };

const char *const SUMMARY_HEADINGS[] = {"collective", "strategy", "ranks",  "bytes",
                                        "calls",      "time",     "of run", "waiting",
                                        "least",      "most",     "last",   "gain"};

static Label label_of_text(const char *text) {
    Label label;
    snprintf(label.text, sizeof label.text, "%s", text);
    return label;
}

Label summary_share(const Report *report, double seconds) {
    Label label = {"-"};
    if (report->seconds > 0)
        snprintf(label.text, sizeof label.text, "%.1f%%", 100 * seconds / report->seconds);
    return label;
}

void summary_cells(const Report *report, const ReportRow *row, Label cells[SUMMARY_COLUMNS]) {
    const ReportRace *race = report_race_of(report, row);
    bool is_native = strcmp(row->strategy, "native") == 0;
    const Label all[SUMMARY_COLUMNS] = {
        label_of_text(row->collective),
        label_of_text(row->strategy),
        format_count(row->comm_size),
        format_bytes(row->max_bytes),
        format_count(row->calls),
        format_seconds(row->seconds),
        summary_share(report, row->seconds),
        format_percent(row->wait_seconds / row->seconds),
        format_seconds(row->min_seconds),
        format_seconds(row->max_seconds),
        row->last.rank < 0 ? label_of_text("-") : format_count(row->last.rank),
        format_ratio(race && !is_native ? race->speedup : NAN),
    };
    memcpy(cells, all, sizeof all);
}

char *summary_place(const ReportSite *site) {
    if (*site->file)
        return format_string("%s:%d", basename(site->file), site->line);
    return format_string("%s+0x%llx", basename(site->object), site->offset);
}

static void print_line(const char *lead, const char *text, FILE *out) {
    char *printable = format_printable(text);
    fprintf(out, "%s%s\n", lead, printable);
    free(printable);
}

/* Each collective's reason is given once. */
static void print_reasons(const ReportRow *rows, int count, FILE *out) {
    for (const ReportRow *row = rows; row < rows + count; row++) {
        if (!*row->reason)
            continue;
        const ReportRow *first = rows;
        while (strcmp(first->reason, row->reason) != 0 ||
               strcmp(first->collective, row->collective) != 0)
            first++;
        char *line = format_string("%s: %s", row->collective, row->reason);
        if (first == row)
            print_line("  ", line, out);
        free(line);
    }
}

static void print_rows(const Report *report, int top, FILE *out) {
    ReportRow *rows = report_rows_by_time(report);
    int shown = LESSER(top, report->row_count);
    Table table = {.alignment = "llrrrrrrrrrr"};
    table_add_cells(&table, SUMMARY_HEADINGS);
    for (int index = 0; index < shown; index++) {
        Label cells[SUMMARY_COLUMNS];
        const char *texts[SUMMARY_COLUMNS];
        summary_cells(report, &rows[index], cells);
        for (int column = 0; column < SUMMARY_COLUMNS; column++)
            texts[column] = cells[column].text;
        table_add_cells(&table, texts);
    }
    table_flush(&table, out, "  ");
    double rest = 0;
    for (int index = shown; index < report->row_count; index++)
        rest += rows[index].seconds;
    if (shown < report->row_count)
        fprintf(out, "  and %d more, with %s of the run\n", report->row_count - shown,
                summary_share(report, rest).text);
    print_reasons(rows, shown, out);
    free(rows);
}

static void print_sites(const Report *report, int top, FILE *out) {
    Table table = {.alignment = "lllrr"};
    table_add_row(&table, "called from", "", "collective", "calls", "of run");
    for (int index = 0; index < LESSER(top, report->site_count); index++) {
        const ReportSite *site = &report->sites[index];
        char *place = summary_place(site);
        char *function =
            format_string("%.*s%s", FUNCTION_COLUMNS, *site->function ? site->function : "?",
                          strlen(site->function) > FUNCTION_COLUMNS ? "..." : "");
        table_add_row(&table, function, place, site->collective, format_count(site->calls).text,
                      summary_share(report, site->seconds).text);
        free(function);
        free(place);
    }
    fputc('\n', out);
    table_flush(&table, out, "  ");
}

void summary_print_report(const Report *report, int top, FILE *out) {
    Advice advice = advice_create(report);
    print_line("collshim: report for ", advice.overview, out);
    if (report->row_count)
        print_rows(report, top, out);
    if (report->site_count)
        print_sites(report, summary_site_count(top), out);
    print_line("\n", advice.shares, out);
    print_line("", advice.bound, out);
    for (char **step = advice.steps; *step; step++)
        print_line("  - ", *step, out);
    advice_free(&advice);
}
