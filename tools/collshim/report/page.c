#include "tools/collshim/report/page.h"

#include "base/memory.h"
#include "profile/advice.h"
#include "profile/summary.h"
#include "tools/collshim/page/html.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static void bar_print(FILE *out, const char *kind, double seconds, double whole) {
    html_print(out, "<div class='bar $s' style='width:$f%' title='$s: $s'></div>", kind,
               whole > 0 ? 100 * seconds / whole : 0, kind, format_seconds(seconds).text);
}

static void verdict_print(FILE *out, const Report *report, const Advice *advice) {
    double all = report_seconds(report), wait = report_wait_seconds(report);
    double whole = fmax(all, report->seconds);
    html_print(out, "<section id=shares><h2>The run</h2>\n<p>$s</p>\n<div class=stack>",
               advice->shares);
    bar_print(out, "transfer", all - wait, whole);
    bar_print(out, "waiting", wait, whole);
    bar_print(out, "elsewhere", whole - all, whole);
    html_print(
        out,
        "</div>\n<p class=legend><span class='name transfer'>transfer</span> "
        "<span class='name waiting'>waiting for late ranks</span> "
        "<span class='name elsewhere'>outside collectives</span></p>\n<h2>What to try</h2><ul>");
    for (char *const *step = advice->steps; *step; step++)
        html_print(out, "<li>$s\n", *step);
    html_print(out, "</ul></section>\n");
}

static void spread_print(FILE *out, const ReportRow *row, double longest) {
    html_print(out, "<td class=plot><svg class=transfer height=14>");
    if (isfinite(row->min_seconds) && isfinite(row->max_seconds) && longest > 0)
        html_print(out,
                   "<line class='mark spread' x1=$f% x2=$f% y1=50% y2=50% stroke-width=2 />"
                   "<circle class=mark cx=$f% cy=50% r=4 />",
                   100 * row->min_seconds / longest, 100 * row->max_seconds / longest,
                   100 * row->seconds / longest);
    html_print(out, "</svg>");
}

static void row_print(FILE *out, const Report *report, const ReportRow *row, double longest) {
    Label cells[SUMMARY_COLUMNS];
    summary_cells(report, row, cells);
    html_print(out, "<tbody><tr><td class=text><b>$s</b><td class=left title='$s'>$s",
               row->collective, row->reason, row->strategy);
    for (int column = 2; column < SUMMARY_COLUMNS; column++)
        html_print(out, "<td>$s", cells[column].text);
    html_print(out, "<td class=plot><div class=stack>");
    bar_print(out, "transfer", row_transfer_seconds(row), longest);
    bar_print(out, "waiting", row->seconds - row_transfer_seconds(row), longest);
    html_print(out, "</div>");
    spread_print(out, row, longest);
    html_print(out, "\n");
}

static void rows_print(FILE *out, const Report *report, int top) {
    ReportRow *rows = report_rows_by_time(report);
    int shown = LESSER(top, report->row_count);
    double longest = 0;
    for (int index = 0; index < shown; index++)
        longest = fmax(longest, fmax(rows[index].seconds, rows[index].max_seconds));
    html_print(
        out,
        "<section id=rows><h2>Time by collective and size</h2>\n<p>The $d costliest of $d. "
        "Times are means of the ranks. Last is the rank that the others waited for most, and "
        "gain is what a race measured against the MPI library.</p>\n<table><thead><tr>",
        shown, report->row_count);
    for (int column = 0; column < SUMMARY_COLUMNS; column++)
        html_print(out, "<th class='$s'>$s", column < 2 ? "left" : "", SUMMARY_HEADINGS[column]);
    html_print(out, "<th class=left>transfer, waiting<th class=left>least, mean, most\n");
    for (int index = 0; index < shown; index++)
        row_print(out, report, &rows[index], longest);
    html_print(out, "</table></section>\n");
    free(rows);
}

static void sites_print(FILE *out, const Report *report, int top) {
    html_print(out,
               "<section id=sites><h2>Call sites</h2>\n<table><thead><tr><th class=left>function"
               "<th class=left>place<th class=left>collective<th>calls<th>of run<th>\n");
    for (int index = 0; index < LESSER(top, report->site_count); index++) {
        const ReportSite *site = &report->sites[index];
        char *place = summary_place(site);
        html_print(out,
                   "<tbody><tr><td class='text function'>$s<td class='text place' title='$s'>$s"
                   "<td class=left>$s<td>$s<td>$s<td class=plot>",
                   site->function, *site->file ? site->file : site->object, place, site->collective,
                   format_count(site->calls).text, summary_share(report, site->seconds).text);
        bar_print(out, "elsewhere", site->seconds, report->sites[0].seconds);
        html_print(out, "\n");
        free(place);
    }
    html_print(out, "</table></section>\n");
}

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static void context_print(FILE *out, json_t *document) {
    html_print(out, "<section id=job><h2>The job</h2>\n<pre>$s\n$s\n",
               text_of(json_object_get(document, "program")),
               text_of(json_object_get(document, "library")));
    const json_t *hosts = json_object_get(document, "hosts");
    for (size_t index = 0; index < json_array_size(hosts); index++)
        html_print(out, "$s ", text_of(json_array_get(hosts, index)));
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(document, "settings"), name, value)
        html_print(out, "\n$s=$s", name, text_of(value));
    html_print(out, "</pre></section>\n");
}

void report_print_page(FILE *out, const void *data) {
    const ReportPage *page = data;
    const Report *report = page->report;
    Advice advice = advice_create(report);
    html_begin(out, advice.bound);
    html_print(out, "<header><p>collshim report &middot; $s</p>\n<h1>$s</h1></header>\n",
               advice.overview, advice.bound);
    verdict_print(out, report, &advice);
    if (report->row_count)
        rows_print(out, report, page->top);
    if (report->site_count)
        sites_print(out, report, page->top);
    if (json_object_get(report->document, "library"))
        context_print(out, report->document);
    html_print(out, "</html>\n");
    advice_free(&advice);
}
