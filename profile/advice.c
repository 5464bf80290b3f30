#include "profile/advice.h"

#include "base/format.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Shares of the run. */
static const double LEAST_SHOWN = 0.005, WORTHWHILE = 0.02, MUCH_WAITING = 0.05;
/* A rank that causes less of the waiting than this is not named as its cause. */
static const double MOST_WAITING = 0.6;

static double share_of_run(const Report *report, double seconds) {
    return report->seconds > 0 ? fmin(seconds / report->seconds, 1) : 0;
}

static char *describe_run(const Report *report) {
    return format_string(
        "%d rank%s on %d node%s, %s%s", report->ranks, report->ranks == 1 ? "" : "s", report->nodes,
        report->nodes == 1 ? "" : "s", format_seconds(report->seconds).text,
        report->is_partial ? ". Partial: one rank's view of an unfinished run" : "");
}

static double find_unmeasured_share(const Report *report) {
    double seconds = 0;
    for (int index = 0; index < report->row_count; index++)
        seconds += isnan(report->rows[index].wait_seconds) ? report->rows[index].seconds : 0;
    return share_of_run(report, seconds);
}

static char *describe_shares(const Report *report) {
    double all = share_of_run(report, report_seconds(report));
    double wait = fmin(share_of_run(report, report_wait_seconds(report)), all);
    double unmeasured = find_unmeasured_share(report);
    if (unmeasured > 0 && unmeasured >= all)
        return format_string("Collectives took %s of the run, waiting included.",
                             format_percent(all).text);
    bool is_shown = unmeasured >= LEAST_SHOWN;
    return format_string(
        "Collectives took %s of the run: %s waiting for late ranks, %s transfer%s%s%s.",
        format_percent(all).text, format_percent(wait).text,
        format_percent(fmax(all - wait - unmeasured, 0)).text, is_shown ? ", " : "",
        is_shown ? format_percent(unmeasured).text : "", is_shown ? " either" : "");
}

static double find_savable_share(const Report *report) {
    double seconds = 0;
    for (int index = 0; index < report->row_count; index++)
        if (row_is_reroutable(&report->rows[index]))
            seconds += row_transfer_seconds(&report->rows[index]);
    return share_of_run(report, seconds);
}

/* It promises no speed-up from time that may all be waiting. */
static char *describe_bound(double savable, double unmeasured) {
    if (savable < LEAST_SHOWN)
        return string_copy("Faster collectives could save less than 1% of the run.");
    if (unmeasured > savable / 10)
        return format_string(
            "Faster collectives could save at most %s of the run, less any waiting "
            "that was not measured.",
            format_percent(savable).text);
    if (savable > 0.99)
        return string_copy("Faster collectives could save nearly all of the run.");
    return format_string("Faster collectives could save at most %s of the run: a speed-up of %s.",
                         format_percent(savable).text, format_ratio(1 / (1 - savable)).text);
}

static char *advise_on_waiting(const Report *report) {
    if (report->last.rank >= 0 && report->last.share >= MOST_WAITING)
        return format_string("Balance the work: %s of the waiting is for rank %d. No collective "
                             "can shorten that.",
                             format_percent(report->last.share).text, report->last.rank);
    return string_copy("Balance the work, or bind the ranks: they take turns to be late. No "
                       "collective can shorten that.");
}

/* The share of the run that reductions would save if their bits could change. */
static double find_other_bits_share(const Report *report) {
    double seconds = 0;
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++) {
        bool matters = share_of_run(report, row->seconds) > WORTHWHILE / 10;
        const ReportRace *race = matters ? report_race_of(report, row) : NULL;
        if (race && race->other_bits_speedup > 1)
            seconds += row_transfer_seconds(row) * (1 - 1 / race->other_bits_speedup);
    }
    return share_of_run(report, seconds);
}

static char **advise_on_transfer(const Report *report, char **step) {
    const char *obstacle = report_common_obstacle(report);
    if (obstacle)
        *step++ = format_string("Nothing with data was rerouted: %s.", obstacle);
    *step++ = string_copy("Measure what collshim gains: collshim ab -- mpirun ...");
    if (obstacle || !(report_rerouted_share(report) > 0))
        return step;
    double other_bits = find_other_bits_share(report);
    if (other_bits >= WORTHWHILE / 2)
        *step++ = format_string("COLLSHIM_ADAPT=all would save about %s, if sums may change in "
                                "their last bits.",
                                format_percent(other_bits).text);
    *step++ = string_copy("Search for better rules: collshim tune --for REPORT.json -- mpirun ...");
    return step;
}

Advice advice_create(const Report *report) {
    double savable = find_savable_share(report);
    double wait = share_of_run(report, report_wait_seconds(report));
    Advice advice = {describe_run(report),
                     describe_shares(report),
                     describe_bound(savable, find_unmeasured_share(report)),
                     {0}};
    char **step = advice.steps;
    if (report->is_partial && savable >= WORTHWHILE)
        *step++ = string_copy("Profile a run that finishes, to see how much of this is waiting.");
    if (wait >= MUCH_WAITING && wait > savable)
        *step++ = advise_on_waiting(report);
    if (savable >= WORTHWHILE)
        step = advise_on_transfer(report, step);
    if (wait >= MUCH_WAITING && wait <= savable)
        *step++ = advise_on_waiting(report);
    if (step == advice.steps)
        *step = string_copy("Profile the computation, I/O and point-to-point messages instead.");
    return advice;
}

void advice_free(Advice *advice) {
    free(advice->overview);
    free(advice->shares);
    free(advice->bound);
    for (char **step = advice->steps; *step; step++)
        free(*step);
}
