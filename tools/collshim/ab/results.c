#include "tools/collshim/ab/results.h"

#include "base/memory.h"
#include "tools/collshim/support/preflight.h"

#include <math.h>
#include <stdlib.h>

static void profiles_summarise(Summary *summary, const Variant *variant) {
    int count = variant->profile_count;
    double *seconds = allocate(count, sizeof *seconds);
    double *shares = allocate(count, sizeof *shares);
    for (int index = 0; index < count; index++) {
        seconds[index] = report_seconds(&variant->profiles[index].report);
        shares[index] = seconds[index] / variant->profiles[index].seconds;
    }
    summary->collective_seconds = statistics_median(seconds, count);
    summary->collective_share = statistics_median(shares, count);
    summary->rerouted_share = count ? report_rerouted_share(&variant->profiles[0].report) : NAN;
    free(shares);
    free(seconds);
}

static Comparison variant_compare(const Experiment *experiment, const Variant *variant) {
    const Variant *baseline = experiment->variants;
    if (variant->failure)
        return (Comparison){NAN, NAN, NAN, VERDICT_FAILED};
    if (variant == baseline)
        return (Comparison){1, 1, 1, VERDICT_BASELINE};
    int pairs = baseline->failure ? 0 : LESSER(baseline->run_count, variant->run_count);
    double *ratios = allocate(pairs, sizeof *ratios);
    for (int round = 0; round < pairs; round++)
        ratios[round] = pow(baseline->figures[round] / variant->figures[round],
                            experiment->higher_is_better ? -1 : 1);
    Comparison comparison = statistics_compare(ratios, pairs, experiment->variant_count - 1);
    free(ratios);
    return comparison;
}

/* Takes the sentence, and adds it unless it is there already. */
static void note_add(Results *results, char *sentence) {
    char *printable = format_printable(sentence);
    json_t *note = json_string(printable);
    size_t index = 0;
    while (index < json_array_size(results->notes) &&
           !json_equal(note, json_array_get(results->notes, index)))
        index++;
    if (index == json_array_size(results->notes))
        json_array_append(results->notes, note);
    json_decref(note);
    free(printable);
    free(sentence);
}

static void variant_annotate(Results *results, const Variant *variant) {
    if (variant->unreported && variant->has_shim)
        note_add(results, format_string("%s: %s.", variant->name, NOTHING_INTERCEPTED));
    if (!variant->profile_count)
        return;
    const Report *report = &variant->profiles[0].report;
    results->ranks = report->ranks;
    results->nodes = report->nodes;
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++)
        if (*row->reason && variant->has_shim)
            note_add(results, format_string("%s: some %s calls fell back to %s: %s.", variant->name,
                                            row->collective, row->strategy, row->reason));
}

static void experiment_annotate(Results *results) {
    const Experiment *experiment = results->experiment;
    const Variant *baseline = experiment->variants;
    if (isfinite(results->ceiling))
        note_add(results,
                 format_string("Collectives take %s of %s's wall time, so faster ones could speed "
                               "up the whole run by at most %s.",
                               format_percent(results->summaries->collective_share).text,
                               baseline->name, format_ratio(results->ceiling).text));
    if (job_interruption())
        note_add(results, format_string("Interrupted after %d of %d rounds.", baseline->run_count,
                                        experiment->runs));
    for (int index = 0; index < experiment->variant_count; index++)
        variant_annotate(results, &experiment->variants[index]);
}

static char *headline_create(const Results *results) {
    const Variant *variants = results->experiment->variants;
    if (variants[0].failure)
        return format_string("%s, the baseline, failed", variants[0].name);
    int best = 0, counts[VERDICT_FAILED + 1] = {0};
    for (int index = 1; index < results->experiment->variant_count; index++) {
        const Comparison *rival = &results->summaries[index].comparison;
        counts[rival->verdict] += isfinite(rival->low) || rival->verdict == VERDICT_FAILED;
        if (rival->verdict == VERDICT_FASTER &&
            rival->speedup > results->summaries[best].comparison.speedup)
            best = index;
    }
    if (best)
        return format_string("%s is %s as fast as %s", variants[best].name,
                             format_ratio(results->summaries[best].comparison.speedup).text,
                             variants[0].name);
    if (counts[VERDICT_NO_DIFFERENCE])
        return format_string("No variant is measurably faster than %s", variants[0].name);
    if (counts[VERDICT_SLOWER])
        return format_string("%s, the baseline, is the fastest", variants[0].name);
    return string_copy(counts[VERDICT_FAILED] ? "Failures left nothing to compare"
                                              : "Too few runs to compare");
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
        summary->comparison = variant_compare(experiment, variant);
        profiles_summarise(summary, variant);
    }
    double share = results.summaries[0].collective_share;
    results.ceiling = share < 1 ? 1 / (1 - share) : NAN; /* Amdahl's law */
    results.headline = headline_create(&results);
    experiment_annotate(&results);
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
    const Comparison *comparison = &summary->comparison;
    Label label = {""};
    if (isfinite(comparison->low) && comparison->verdict != VERDICT_BASELINE)
        snprintf(label.text, sizeof label.text, "%.2f to %.*f", comparison->low,
                 comparison->high < 100 ? 2 : 0, comparison->high);
    return label;
}
