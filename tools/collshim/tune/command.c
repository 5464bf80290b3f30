/* collshim tune: reads the command line, runs the stages and writes the rules. */
#include "base/memory.h"
#include "tools/collshim/commands.h"
#include "tools/collshim/support/files.h"
#include "tools/collshim/support/preflight.h"
#include "tools/collshim/tune/coverage.h"
#include "tools/collshim/tune/findings.h"
#include "tools/collshim/tune/incumbent.h"
#include "tools/collshim/tune/stages.h"

#include <limits.h>
#include <string.h>

enum {
    DEFAULT_BUDGET_SECONDS = 120,
    USUAL_COLLECTIVES =
        TREE_COLLECTIVES | ONLY(ALLGATHER) | ONLY(ALLTOALL) | ONLY(GATHER) | ONLY(SCATTER)
};

typedef struct {
    const char *output, *report, *budget, *collectives;
} TuneOptions;

static Calls collectives_read(const TuneOptions *given) {
    if (!given->collectives && given->report)
        return (Calls){{ALL_COLLECTIVES, ALL_COLLECTIVES, ALL_COLLECTIVES}};
    if (!given->collectives || text_same_name(given->collectives, "all"))
        return (Calls){{given->collectives ? ALL_COLLECTIVES : USUAL_COLLECTIVES}};
    Calls calls = {0};
    char *names = string_copy(given->collectives);
    for (char *rest = names; rest;) {
        Form form;
        Collective collective =
            cli_collective("--collectives", text_trim(strsep(&rest, ",")), &form);
        calls.in[form] |= ONLY(collective);
    }
    free(names);
    return calls;
}

static void coverage_refuse(const Coverage *coverage, const char *path) {
    if (coverage->collective_seconds > 0)
        coverage_print(stdout, coverage);
    if (coverage->gap_seconds[GAP_MORE_RANKS] > 0)
        cli_refuse("--for: the communicators worth tuning have more than these %d ranks",
                   coverage->ranks);
    cli_refuse("--for: '%s' holds no call that could be tuned%s", path,
               coverage->gap_seconds[GAP_TRIVIAL] > 0 ? " and takes enough time to matter" : "");
}

/* Refuses, before any launch, a report in which no allocation would find anything to tune. */
static Report report_load(const char *path, Calls calls) {
    Report report;
    Problem problem;
    if (!report_read(&report, path, &problem))
        cli_refuse("--for: %s", problem.text);
    Coverage coverage = coverage_create(&report, &(Scope){calls, INT_MAX, 1});
    if (!coverage.cells.count)
        coverage_refuse(&coverage, path);
    cells_free(&coverage.cells);
    return report;
}

static Cells cells_for_report(const Report *report, const char *path, const Scope *scope) {
    Coverage coverage = coverage_create(report, scope);
    if (!coverage.cells.count)
        coverage_refuse(&coverage, path);
    coverage_print(stdout, &coverage);
    return coverage.cells;
}

static void stages_run(Bench *bench, Cells *cells) {
    int left_out = pilot_run(bench, cells);
    incumbents_find(bench, cells);
    bool tried_all = search_run(bench, cells);
    bool was_judged = confirm_run(bench, cells);
    progress_erase();
    if (left_out)
        cli_say("the %d slowest ranges were left to auto; a longer --time takes them in", left_out);
    if (!tried_all)
        cli_say("--time was too short to try every strategy at every size");
    if (!was_judged)
        cli_say("warning: --time was too short to confirm any gain");
}

static int tune_main(const Command *command, char **words) {
    TuneOptions given = {0};
    const Option options[] = {
        {"output", "FILE", "the rules file to write; required", .value = &given.output,
         .letter = 'o'},
        {"for", "REPORT.json", "tune only the calls that take time in this report",
         .value = &given.report},
        {"time", "TIME", "the most time to spend, such as 30s or 10m (2m)", .value = &given.budget,
         .letter = 't'},
        {"collectives", "LIST", "such as bcast,alltoallv, or all (default: the eight common ones)",
         .value = &given.collectives},
        TOPOLOGY_OPTIONS,
        {0}};
    Arguments arguments = cli_parse(command, options, words);
    cli_limit_words(command, &arguments, 0);
    if (!given.output)
        cli_refuse("name the rules file to write, as in -o site.rules");
    job_prepare(arguments.job);
    output_check("-o", given.output);
    double budget = cli_seconds("--time", given.budget, DEFAULT_BUDGET_SECONDS);
    Calls collectives = collectives_read(&given);
    double start = clock_seconds(); /* reading a large report counts against the budget */
    Report report = given.report ? report_load(given.report, collectives) : (Report){0};
    preflight_for_measuring();

    Bench bench = bench_create(arguments.job, start, budget);
    Scope scope = {collectives, bench.ranks, pilot_capacity(&bench)};
    Cells cells = given.report ? cells_for_report(&report, given.report, &scope)
                               : cells_for_world(collectives, bench.ranks);
    report_free(&report);
    stages_run(&bench, &cells);
    Findings findings = {&bench, &cells};
    output_write(given.output, findings_print_rules, &findings);
    findings_print_table(stdout, &findings);
    cells_free(&cells);
    bench_free(&bench);
    return EXIT_SUCCESS;
}

const Command TUNE_COMMAND = {
    "tune", "[OPTION...] -o FILE -- LAUNCHER...",
    "Measure the strategies on this allocation, and write rules for it",
    "Give the launcher with its options and no program: collshim-bench is added to it. A rule is\n"
    "written only where fresh measurements show that it beats auto by 5% or more.\n"
    "With --for, it first says what share of the report's time it cannot tune, and why.\n"
    "\n"
    "Examples:\n"
    "  collshim tune -o site.rules -- mpirun -np 64\n"
    "  collshim tune --for app.json --time 5m -o app.rules -- srun\n"
    "\n"
    "Exit status: 0 if the file was written, 1 if the benchmark failed, 2 for bad input,\n"
    "127 if the launcher is missing, 130 after Ctrl-C.\n",
    tune_main};
