#include "tools/collshim/ab/results.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* The profiler times the whole run. A metric may time a part of it, or be no time at all, so the
 * collectives' share of a metric cannot be known. */
static void profiles_summarise(Summary *summary, const Variant *variant, bool by_wall_time) {
    int count = variant->profile_count;
    Spent *runs = allocate(count, sizeof *runs);
    double *shares = allocate(count, sizeof *shares), *rerouted = allocate(count, sizeof *rerouted);
    for (int index = 0; index < count; index++) {
        const Profile *profile = &variant->profiles[index];
        runs[index] = spent_in_report(&profile->report);
        shares[index] = runs[index].busy_seconds / profile->seconds;
        rerouted[index] = report_rerouted_share(&profile->report);
    }
    summary->collectives = spent_median(runs, count);
    summary->collective_share = by_wall_time ? statistics_median(shares, count) : NAN;
    summary->rerouted_share = statistics_median(rerouted, count);
    free(rerouted);
    free(shares);
    free(runs);
}

Results results_create(const Experiment *experiment) {
    Results results = {.experiment = experiment,
                       .command = format_command(experiment->command),
                       .summaries = allocate(experiment->variant_count, sizeof(Summary)),
                       .breakdown =
                           breakdown_create(experiment->variants, experiment->variant_count),
                       .notes = json_array()};
    for (int index = 0; index < experiment->variant_count; index++) {
        const Variant *variant = &experiment->variants[index];
        Summary *summary = &results.summaries[index];
        summary->seconds = statistics_median(variant->seconds, variant->run_count);
        summary->figure = statistics_median(variant->figures, variant->run_count);
        summary->outcome = variant_judge(experiment, variant);
        profiles_summarise(summary, variant, !experiment->metric);
        if (variant->profile_count) {
            results.ranks = variant->profiles[0].report.ranks;
            results.nodes = variant->profiles[0].report.nodes;
        }
    }
    double share = results.summaries[0].collective_share;
    results.ceiling = share < 1 ? 1 / (1 - share) : NAN; /* Amdahl's law */
    results_annotate(&results);
    return results;
}

void results_free(Results *results) {
    breakdown_free(&results->breakdown);
    json_decref(results->notes);
    free(results->headline);
    free(results->summaries);
    free(results->command);
}

Label summary_interval(const Summary *summary) {
    const Comparison *comparison = &summary->outcome.comparison;
    Label label = {""};
    if (isfinite(comparison->low) && comparison->verdict != VERDICT_BASELINE)
        snprintf(label.text, sizeof label.text, "%.2f to %.*f", comparison->low,
                 comparison->high < 100 ? 2 : 0, comparison->high);
    return label;
}
