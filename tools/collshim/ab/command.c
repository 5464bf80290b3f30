/* collshim ab: reads the command line, runs the experiment and presents it. */
#include "base/memory.h"
#include "tools/collshim/ab/output_file.h"
#include "tools/collshim/ab/results.h"
#include "tools/collshim/commands.h"
#include "tools/collshim/support/files.h"
#include "tools/collshim/support/install.h"
#include "tools/collshim/support/preflight.h"

enum { MAX_RUNS = 10000, RUNS_FOR_A_PROFILE = 5 };

typedef struct {
    const char *runs, *warm_ups, *profiled_runs, *timeout, *metric, *higher, *check, *tolerance;
    const char *output, *json, *html;
} AbOptions;

static void variants_create(Experiment *experiment, const Arguments *arguments) {
    static const char *const defaults[] = {"off", "auto"};
    int first_given = arguments->word_count ? experiment->variant_count - arguments->word_count : 2;
    experiment->variants = allocate(experiment->variant_count, sizeof(Variant));
    for (int index = 0; index < experiment->variant_count; index++)
        variant_create(&experiment->variants[index],
                       index < first_given ? defaults[index]
                                           : arguments->words[index - first_given],
                       experiment->runs, experiment->report_path);
}

static Experiment experiment_create(const AbOptions *given, const Arguments *arguments) {
    if (given->higher && !given->metric)
        cli_refuse("--higher-is-better needs --metric");
    if (given->output && !given->metric && !given->check)
        cli_refuse("--output needs --metric or --check");
    int count = arguments->word_count < 2 ? 2 : arguments->word_count;
    int runs = cli_integer("--runs", given->runs, 1, MAX_RUNS, statistics_default_pairs(count - 1));
    Experiment experiment = {.command = arguments->job,
                             .variant_count = count,
                             .runs = runs,
                             .warm_ups = cli_integer("--warm-up", given->warm_ups, 0, MAX_RUNS, 1),
                             .profiled_runs =
                                 cli_integer("--profiled-runs", given->profiled_runs, 0, runs,
                                             (runs + RUNS_FOR_A_PROFILE - 1) / RUNS_FOR_A_PROFILE),
                             .timeout_seconds = cli_seconds("--timeout", given->timeout, 0),
                             .metric_text = given->metric,
                             .metric = pattern_create("--metric", given->metric),
                             .check = check_create(given->check, given->tolerance),
                             .higher_is_better = given->higher != NULL,
                             .report_path = scratch_path("report.json")};
    variants_create(&experiment, arguments);
    return experiment;
}

static int experiment_conclude(Experiment *experiment, const AbOptions *given) {
    Results results = results_create(experiment);
    results_print_text(stdout, &results);
    fflush(stdout);
    output_write(given->json, results_print_json, &results);
    output_write(given->html, results_print_page, &results);
    results_free(&results);
    int status = EXIT_SUCCESS;
    for (int index = 0; index < experiment->variant_count; index++) {
        if (experiment->variants[index].failure)
            status = STATUS_FAILED;
        variant_free(&experiment->variants[index]);
    }
    pattern_free(experiment->metric);
    check_free(&experiment->check);
    free(experiment->variants);
    free(experiment->report_path);
    return job_interruption() ? STATUS_SIGNAL + job_interruption() : status;
}

static int ab_main(const Command *command, char **words) {
    AbOptions given = {0};
    const Option options[] = {
        {"runs", "N", "timed runs of each variant (14; more for more variants)",
         .value = &given.runs, .letter = 'n'},
        {"warm-up", "N", "untimed runs of each, first (1)", .value = &given.warm_ups},
        {"profiled-runs", "N", "further runs of each, with the profiler (1 for 5 timed)",
         .value = &given.profiled_runs},
        {"timeout", "TIME", "fail a run that takes longer (20 times the baseline, at least 1m)",
         .value = &given.timeout},
        {"metric", "REGEX", "compare the number that this finds in the output, not wall time",
         .value = &given.metric},
        {"higher-is-better", NULL, "the metric is a rate", .value = &given.higher},
        {"check", "REGEX", "the output lines that match must be the same in every run",
         .value = &given.check},
        {"tolerance", "REL", "numbers in those lines may differ by this much, such as 1e-9",
         .value = &given.tolerance},
        {"output", "FILE", "a file that the job writes, for --metric and --check to read too",
         .value = &given.output},
        {"json", "FILE", "write the results as JSON", .value = &given.json},
        {"html", "FILE", "write a self-contained page with plots", .value = &given.html},
        {0}};
    Arguments arguments = cli_parse(command, options, words);
    job_prepare(arguments.job);
    output_check("--json", given.json);
    output_check("--html", given.html);
    preflight_for_measuring();
    Experiment experiment = experiment_create(&given, &arguments);
    output_file_claim(given.output);
    experiment_run(&experiment);
    output_file_release();
    return experiment_conclude(&experiment, &given);
}

const Command AB_COMMAND = {
    "ab", "[OPTION...] [VARIANT...] -- LAUNCHER PROGRAM...",
    "Compare a job's speed under different settings, with confidence intervals",
    "A variant is 'off' (no shim), a COLLSHIM_STRATEGY value, COLLSHIM_NAME=value or a rules\n"
    "file. The first is the baseline. The default is 'off auto'; a lone variant meets 'off'.\n"
    "One run, a metric too coarse to vary, or stalls that reverse the total give no verdict.\n"
    "Ctrl-C stops early and reports the finished runs.\n"
    "\n"
    "Examples:\n"
    "  collshim ab -- mpirun -np 4 ./app\n"
    "  collshim ab --html ab.html off auto site.rules 'tree degree=8' -- mpirun -np 64 ./app\n"
    "  collshim ab --metric 'Loop time of ([0-9.]+)' --check '^ +100 ' -- mpirun lmp -in in.melt\n"
    "  collshim ab --output run.log --check '^energy' --tolerance 1e-9 -- mpirun -np 4 ./app\n"
    "\n"
    "Exit status: 0 whatever the verdicts, 1 if a variant failed, 2 for bad input,\n"
    "127 if the launcher is missing, 130 after Ctrl-C.\n",
    ab_main};
