/* collshim report: where a run's time went, and whether faster collectives can help. */
#include "profile/summary.h"
#include "tools/collshim/commands.h"
#include "tools/collshim/report/page.h"
#include "tools/collshim/report/symbols.h"
#include "tools/collshim/support/files.h"
#include "tools/collshim/support/report.h"

#include <sys/stat.h>

enum { PAGE_ROWS = 30, MOST_ROWS = 1000000 };

static bool are_one_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int report_main(const Command *command, char **words) {
    const char *top = NULL, *html = NULL;
    const Option options[] = {{"top", "N", "the rows to show (10; 30 on the page)", .value = &top},
                              {"html", "FILE", "also write a page with plots", .value = &html},
                              {0}};
    Arguments arguments = cli_parse(command, options, words);
    cli_limit_words(command, &arguments, 1);
    const char *path = arguments.word_count ? arguments.words[0] : arguments.job[0];
    if (!path)
        cli_refuse("name a report: collshim report REPORT.json");
    int rows = cli_integer("--top", top, 1, MOST_ROWS, SUMMARY_ROWS);
    if (html && are_one_file(html, path))
        cli_refuse("--html: '%s' is the report itself", html);
    output_check("--html", html);
    Report report;
    Problem problem;
    if (!report_read(&report, path, &problem))
        cli_refuse("%s", problem.text);
    ReportPage page = {&report, top ? rows : PAGE_ROWS};
    symbols_resolve(&report, html ? page.top : summary_site_count(rows));
    summary_print_report(&report, rows, stdout);
    output_write(html, report_print_page, &page);
    report_free(&report);
    return EXIT_SUCCESS;
}

const Command REPORT_COMMAND = {
    "report", "REPORT.json [OPTION...]", "Show where a run's time went, and what to try next",
    "The report is from 'collshim run --report' or COLLSHIM_REPORT. Call sites get their "
    "function,\n"
    "file and line from the program and its libraries, if those are still the ones that ran.\n"
    "\n"
    "Examples:\n"
    "  collshim report app.json\n"
    "  collshim report app.json --top 50 --html app.html\n"
    "\n"
    "Exit status: 0; 2 for bad input.\n",
    report_main};
