#include "tools/collshim/tune/bench.h"

#include "base/memory.h"
#include "tools/collshim/support/cli.h"
#include "tools/collshim/support/files.h"
#include "tools/collshim/support/install.h"
#include "tools/collshim/support/preflight.h"
#include "tools/collshim/support/template.h"

#include <inttypes.h>
#include <string.h>

enum { BATCHES = 5, OWN_WORDS = 9 };
static const double FIRST_SLICE_SECONDS = 0.003;

/* A smaller communicator is measured on consecutive ranks, which span the fewest nodes. */
int bench_nodes(const Bench *bench, const Cell *cell) {
    return (int)(((int64_t)cell->comm_size * bench->nodes + bench->ranks - 1) / bench->ranks);
}

Rule bench_rule(const Bench *bench, const Cell *cell, const Trial *trial, Interval bytes) {
    Rule rule = {.collectives = ONLY(cell->collective),
                 .form = cell->form,
                 .strategy = trial->strategy,
                 .parameters = trial->parameters};
    for (int quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        rule.when[quantity].high = UINT64_MAX;
    if (cell_is_sized(cell))
        rule.when[QUANTITY_BYTES] = bytes;
    rule.when[QUANTITY_RANKS] = (Interval){cell->comm_size, cell->comm_size};
    uint64_t nodes = bench_nodes(bench, cell);
    rule.when[QUANTITY_NODES] = (Interval){nodes, nodes};
    return rule;
}

static void rules_write(const Bench *bench, const Probe *probes, int count) {
    FILE *out = fopen(bench->rules_path, "w");
    for (int index = 0; out && index < count; index++) {
        const Probe *probe = &probes[index];
        if (probe->trial->strategy == STRATEGY_AUTO || (index && probe->cell == probe[-1].cell))
            continue;
        Rule rule = bench_rule(bench, probe->cell, probe->trial, probe->cell->bytes);
        rule_print(&rule, out);
    }
    if (!out || fclose(out) != 0)
        cli_exit(STATUS_FAILED, "cannot write '%s': %m", bench->rules_path);
}

/* The launcher's words and then ours, all owned by the list. */
static char **command_create(const Bench *bench, const Probe *probes, int count, Pace pace) {
    int length = 0;
    while (bench->launcher[length])
        length++;
    char **command = allocate((size_t)length + OWN_WORDS + count, sizeof *command), **end = command;
    for (int index = 0; index < length; index++)
        *end++ = string_copy(bench->launcher[index]);
    *end++ = string_copy(bench->program);
    *end++ = string_copy("--json");
    *end++ = string_copy("--seconds");
    *end++ = format_string("%g", bench->slice_seconds);
    *end++ = string_copy("--batches");
    *end++ = format_string("%d", BATCHES);
    if (pace == PACE_ISOLATED)
        *end++ = string_copy("--isolate");
    /* Whatever comes first after MPI_Init is timed while the ranks settle, so it is a dummy. */
    *end++ = string_copy("allreduce:8");
    for (int index = 0; index < count; index++) {
        const Cell *cell = probes[index].cell;
        *end++ =
            format_string("%s:%" PRIu64 ":%d", collective_name_in(cell->collective, cell->form),
                          cell_point_bytes(cell, probes[index].point), cell->comm_size);
    }
    return command;
}

/* False unless the dummy and every probe have a result. The launcher may add lines, or tag ours. */
static bool results_read(const Bench *bench, Probe *probes, int count) {
    Problem problem;
    char *text = text_read_file(bench->output_path, &problem);
    int found = -1;
    for (char *at = text; at && found < count && (at = strstr(at, "{\"collective\"")); at++) {
        json_t *line = json_loads(at, JSON_DISABLE_EOF_CHECK, NULL);
        double seconds = json_number_value(json_object_get(line, "seconds"));
        if (found >= 0)
            probes[found].seconds = seconds;
        found += seconds > 0;
        json_decref(line);
    }
    free(text);
    return found == count;
}

static void bench_fail(const Bench *bench, const char *cause) {
    char *tail = job_output_tail(bench->output_path), *kept = scratch_keep(bench->output_path);
    progress_erase();
    cli_say("the benchmark failed: %s", cause);
    job_output_quote(stderr, kept, tail);
    free(kept);
    free(tail);
    exit(STATUS_FAILED);
}

bool bench_measure(Bench *bench, const char *activity, Probe *probes, int count, Pace pace,
                   double share) {
    double spent = clock_seconds() - bench->start;
    progress_update(&bench->progress, activity, bench->budget_seconds - spent);
    rules_write(bench, probes, count);
    char **command = command_create(bench, probes, count, pace);
    JobResult result = job_measure(&(Job){command, &bench->environment, bench->output_path,
                                          share * bench->budget_seconds - spent, &bench->progress});
    for (char **word = command; *word; word++)
        free(*word);
    free(command);
    bench->latest_seconds = result.seconds;
    if (result.end == JOB_INTERRUPTED) {
        progress_erase();
        cli_exit(STATUS_SIGNAL + job_interruption(), "interrupted; nothing was written");
    }
    if (result.end == JOB_FAILED)
        bench_fail(bench, result.cause.text);
    if (result.end == JOB_SUCCEEDED && !results_read(bench, probes, count))
        bench_fail(bench, "it printed no timings; give the launcher alone, with no program");
    return result.end == JOB_SUCCEEDED;
}

void probe_record(const Probe *probe) {
    probe->trial->seconds[probe->trial->samples++] = probe->seconds;
}

bool bench_profile(Bench *bench, const char *activity, Probe *probes, int count, double share,
                   Report *report) {
    char *path = scratch_path("report.json"), *template = template_of_path(path);
    setenv("COLLSHIM_REPORT", template, 1);
    bool has_ended = bench_measure(bench, activity, probes, count, PACE_BACK_TO_BACK, share);
    unsetenv("COLLSHIM_REPORT");
    Problem problem;
    if (has_ended && !report_read(report, path, &problem))
        bench_fail(bench, NOTHING_INTERCEPTED);
    remove(path);
    free(template);
    free(path);
    return has_ended;
}

static void allocation_discover(Bench *bench) {
    /* Rules are to beat what a run starts with. */
    setenv("COLLSHIM_ADAPT", "0", 1);
    Report report;
    if (!bench_profile(bench, "starting", NULL, 0, 1, &report))
        bench_fail(bench, "its first launch took the whole of --time");
    /* The trials would all run as the library's, and any gain among them would be noise. */
    const char *obstacle = report_common_obstacle(&report);
    if (obstacle) {
        progress_erase();
        cli_exit(STATUS_FAILED, "there is nothing to tune here, since calls stay native: %s",
                 obstacle);
    }
    bench->ranks = report.ranks;
    bench->nodes = report.nodes;
    bench->empty_seconds = bench->latest_seconds;
    report_free(&report);
    progress_erase();
    if (bench->ranks < 2)
        cli_refuse("the launcher starts one rank, and tuning needs two or more");
}

Bench bench_create(char *const *launcher, double start, double budget_seconds) {
    Bench bench = {.launcher = launcher,
                   .program = install_find_bench(),
                   .rules_path = scratch_path("trial.rules"),
                   .output_path = scratch_path("output"),
                   .start = start,
                   .budget_seconds = budget_seconds,
                   .slice_seconds = FIRST_SLICE_SECONDS};
    install_preload(&bench.environment);
    environment_set(&bench.environment, "COLLSHIM_RULES", bench.rules_path);
    allocation_discover(&bench);
    return bench;
}

void bench_free(Bench *bench) {
    environment_free(&bench->environment);
    free(bench->program);
    free(bench->rules_path);
    free(bench->output_path);
}

bool bench_has_time(const Bench *bench, double seconds, double share) {
    return clock_seconds() + seconds < bench->start + share * bench->budget_seconds;
}

/* Across a network, overlapping calls hide the latency that a program waits for. On one node, an
 * isolated call is too short for the clock. */
Pace bench_pace(const Bench *bench) {
    return bench->nodes > 1 ? PACE_ISOLATED : PACE_BACK_TO_BACK;
}
