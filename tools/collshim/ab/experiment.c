#include "tools/collshim/ab/experiment.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "tools/collshim/ab/output_file.h"
#include "tools/collshim/support/cli.h"
#include "tools/collshim/support/files.h"

#include <math.h>
#include <unistd.h>

/* Without --timeout, a run counts as hung when it is over both of these. */
static const double HUNG_SECONDS = 60, HUNG_FACTOR = 20;

typedef enum { RUN_WARM_UP, RUN_TIMED, RUN_PROFILED } RunKind;

typedef struct {
    Experiment *experiment;
    Progress progress;
    char activity[64];
    char *output_path;
    double slowest_baseline;
    int runs_done, rounds_left;
    bool is_pointless; /* a pattern does not fit the baseline's output */
    unsigned short random[3];
} Session;

static void variant_fail(Session *session, Variant *variant, char *cause) {
    variant->failure = format_printable(cause);
    variant->output_tail = job_output_tail(session->output_path);
    variant->output_path = scratch_keep(session->output_path);
    free(cause);
    progress_erase();
    cli_say("%s failed: %s", variant->name, variant->failure);
}

/* Returns what is wrong with the output, or NULL. */
static char *output_judge(Session *session, double *figure) {
    Experiment *experiment = session->experiment;
    char *fault = output_file_append(session->output_path);
    if (fault)
        return fault;
    if (experiment->metric) {
        *figure = pattern_find_number(experiment->metric, session->output_path);
        if (isnan(*figure))
            return format_string("--metric '%s' matched no number", experiment->metric_text);
        if (!isnormal(*figure) || *figure < 0)
            return format_string("--metric gave %g; a ratio needs a positive number", *figure);
    }
    return check_judge(&experiment->check, session->output_path);
}

static void profile_take(Session *session, Variant *variant, RunKind kind, double seconds) {
    Profile profile = {.seconds = seconds};
    Problem problem;
    if (!report_read(&profile.report, session->experiment->report_path, &problem)) {
        variant->unreported = true;
        progress_erase();
        if (variant->has_shim)
            cli_say("warning: %s: nothing was intercepted", variant->name);
    } else if (profile.report.is_partial) {
        report_free(&profile.report);
        progress_erase();
        if (!variant->partial_count++)
            cli_say("warning: %s: the report is partial, as the job did not reach MPI_Finalize",
                    variant->name);
    } else if (kind == RUN_PROFILED) {
        variant->profiles[variant->profile_count++] = profile;
    } else {
        report_free(&profile.report);
    }
}

static JobResult job_of_variant(Session *session, const Environment *environment) {
    const Experiment *experiment = session->experiment;
    double timeout = experiment->timeout_seconds;
    if (timeout == 0 && session->slowest_baseline > 0)
        timeout = fmax(HUNG_SECONDS, HUNG_FACTOR * session->slowest_baseline);
    unlink(experiment->report_path);
    output_file_clear();
    session->runs_done++;
    return job_measure(&(Job){experiment->command, environment, session->output_path,
                              timeout > 0 ? timeout : INFINITY, &session->progress});
}

static void variant_run(Session *session, Variant *variant, RunKind kind) {
    /* The warm-up is profiled so that the user learns at once if the library is not reached. */
    bool profiled = kind == RUN_PROFILED || (kind == RUN_WARM_UP && variant->has_shim);
    JobResult result = job_of_variant(session, profiled ? &variant->profiled : &variant->timed);
    if (result.end == JOB_INTERRUPTED)
        return;
    double figure = result.seconds;
    char *fault = result.end == JOB_SUCCEEDED ? output_judge(session, &figure)
                                              : string_copy(result.cause.text);
    bool is_baseline = variant == session->experiment->variants;
    if (fault && profiled && !variant->has_shim) {
        variant->unreported = true; /* our library was in that run, so it says nothing of `off` */
        free(fault);
    } else if (fault) {
        session->is_pointless |= is_baseline && result.end == JOB_SUCCEEDED;
        variant_fail(session, variant, fault);
        if (result.end !=
            JOB_SUCCEEDED) /* what it wrote may tell why, and the next run removes it */
            free(output_file_append(variant->output_path));
    } else if (profiled) {
        profile_take(session, variant, kind, result.seconds);
    } else if (kind == RUN_TIMED) {
        variant->seconds[variant->run_count] = result.seconds;
        variant->figures[variant->run_count++] = figure;
    }
    if (is_baseline)
        session->slowest_baseline = fmax(session->slowest_baseline, result.seconds);
}

static void progress_show(Session *session, int turns_left) {
    const Experiment *experiment = session->experiment;
    double alive = 0, left = NAN;
    for (int index = 0; index < experiment->variant_count; index++)
        alive += !experiment->variants[index].failure;
    if (session->runs_done)
        left = (clock_seconds() - session->progress.start) / session->runs_done *
               (turns_left + session->rounds_left * alive);
    progress_update(&session->progress, session->activity, left);
}

static void round_run(Session *session, RunKind kind) {
    const Experiment *experiment = session->experiment;
    int count = experiment->variant_count, *order = allocate(count, sizeof *order);
    /* The baseline's first run sets what --check expects and how long the others may take. */
    int fixed = session->runs_done == 0;
    statistics_shuffle(order + fixed, count - fixed, session->random);
    session->rounds_left--;
    for (int turn = 0; turn < count && !job_interruption() && !session->is_pointless; turn++) {
        Variant *variant = &experiment->variants[order[turn] + (turn >= fixed ? fixed : 0)];
        if (variant->failure || (kind == RUN_PROFILED && variant->unreported))
            continue;
        progress_show(session, count - turn);
        variant_run(session, variant, kind);
    }
    free(order);
}

static bool is_worth_going_on(const Experiment *experiment) {
    int alive = 0;
    for (int index = 1; index < experiment->variant_count; index++)
        alive += !experiment->variants[index].failure;
    return alive && !experiment->variants[0].failure && !job_interruption();
}

void experiment_run(Experiment *experiment) {
    int runs = experiment->runs, profiled = experiment->profiled_runs;
    Session session = {.experiment = experiment,
                       .activity = "warming up",
                       .output_path = scratch_path("output"),
                       .rounds_left = experiment->warm_ups + runs + profiled};
    getentropy(session.random, sizeof session.random);
    for (int round = 0; round < experiment->warm_ups && is_worth_going_on(experiment); round++)
        round_run(&session, RUN_WARM_UP);
    for (int round = 0; round < runs && is_worth_going_on(experiment); round++) {
        sprintf(session.activity, "round %d of %d", round + 1, runs);
        round_run(&session, RUN_TIMED);
        /* Spread evenly from the first round on, so that an interrupted experiment has some. */
        if (round * profiled % runs < profiled && is_worth_going_on(experiment))
            round_run(&session, RUN_PROFILED);
    }
    progress_erase();
    free(session.output_path);
}
