/* The results in words: a headline, and what else the reader should know. */
#include "tools/collshim/ab/results.h"
#include "tools/collshim/support/preflight.h"

#include <math.h>
#include <stdlib.h>

/* A total that lies this far outside the interval is worth a note. */
static const double NOTABLE_FACTOR = 1.05;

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

#define NOTE(results, ...) note_add(results, format_string(__VA_ARGS__))

static void bound_annotate(Results *results) {
    const Summary *baseline = results->summaries;
    if (results->experiment->metric && isfinite(baseline->collectives.seconds))
        NOTE(results, "Times in collectives are of the whole run, which the metric may not cover, "
                      "so they set no bound on its speed-up.");
    if (!isfinite(results->ceiling))
        return;
    NOTE(results,
         "Collectives take %s of %s's wall time, %s, so faster ones could speed up the whole run "
         "by at most %s.",
         format_percent(baseline->collective_share).text, results->experiment->variants[0].name,
         baseline->collectives.includes_waiting ? "waiting included" : "waiting left out",
         format_ratio(results->ceiling).text);
}

static void outcome_annotate(Results *results, const char *name, const Outcome *outcome) {
    const Comparison *usual = &outcome->comparison;
    double total = outcome->total_speedup;
    if (outcome->doubt == DOUBT_FEW_RUNS && isfinite(total))
        NOTE(results, "One run gives no verdict; use --runs 2 or more.");
    if (outcome->doubt == DOUBT_COARSE_METRIC)
        NOTE(results,
             "%s: no verdict, since the metric is too coarse to vary between runs; print "
             "more digits, or run for longer.",
             name);
    if (outcome->doubt == DOUBT_STALLS || total * NOTABLE_FACTOR < usual->low ||
        total > usual->high * NOTABLE_FACTOR)
        NOTE(results, "%s: its speed-up is usually %s, but %s over all runs, since %s stalled.",
             name, format_ratio(usual->speedup).text, format_ratio(total).text,
             total < usual->speedup ? "some" : "some of the baseline's");
    if (usual->verdict == VERDICT_FASTER && usual->low > results->ceiling)
        NOTE(results,
             "%s: it gains more than the bound, so it also shortens waiting or the time "
             "outside collectives.",
             name);
}

static void profiles_annotate(Results *results, const Variant *variant, const Summary *summary) {
    if (variant->unreported && variant->has_shim)
        NOTE(results, "%s: %s.", variant->name, NOTHING_INTERCEPTED);
    if (variant->partial_count)
        NOTE(results,
             "%s: partial reports are left out, from runs that did not reach "
             "MPI_Finalize.",
             variant->name);
    if (summary->collectives.includes_waiting)
        NOTE(results, "Times in collectives include waiting for late ranks where the report does "
                      "not tell it apart.");
    if (!variant->profile_count || !variant->has_shim)
        return;
    const Report *report = &variant->profiles[0].report;
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++)
        if (*row->reason)
            NOTE(results, "%s: some %s calls fell back to %s: %s.", variant->name, row->collective,
                 row->strategy, row->reason);
}

static char *headline_create(const Results *results) {
    const Variant *variants = results->experiment->variants;
    if (variants[0].failure)
        return format_string("%s, the baseline, failed", variants[0].name);
    int best = 0, counts[VERDICT_FAILED + 1] = {0};
    double best_speedup = 1;
    bool has_few_runs = false;
    for (int index = 1; index < results->experiment->variant_count; index++) {
        const Outcome *rival = &results->summaries[index].outcome;
        counts[rival->comparison.verdict]++;
        has_few_runs |= rival->doubt == DOUBT_FEW_RUNS;
        if (rival->comparison.verdict == VERDICT_FASTER &&
            rival->comparison.speedup > best_speedup) {
            best = index;
            best_speedup = rival->comparison.speedup;
        }
    }
    if (best)
        return format_string("%s is %s as fast as %s", variants[best].name,
                             format_ratio(best_speedup).text, variants[0].name);
    if (counts[VERDICT_NO_DIFFERENCE] || (counts[VERDICT_SLOWER] && counts[VERDICT_NONE]))
        return format_string("No variant is measurably faster than %s", variants[0].name);
    if (counts[VERDICT_SLOWER])
        return format_string("%s, the baseline, is the fastest", variants[0].name);
    if (!counts[VERDICT_NONE])
        return format_string("Failures left nothing to compare");
    return format_string(has_few_runs ? "Too few runs to compare" : "These runs give no verdict");
}

void results_annotate(Results *results) {
    const Experiment *experiment = results->experiment;
    results->headline = headline_create(results);
    bound_annotate(results);
    if (job_interruption())
        NOTE(results, "Interrupted after %d of %d rounds.", experiment->variants[0].run_count,
             experiment->runs);
    for (int index = 0; index < experiment->variant_count; index++) {
        const Variant *variant = &experiment->variants[index];
        outcome_annotate(results, variant->name, &results->summaries[index].outcome);
        profiles_annotate(results, variant, &results->summaries[index]);
    }
}
