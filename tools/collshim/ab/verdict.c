#include "tools/collshim/ab/verdict.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

const char *doubt_name(Doubt doubt) {
    static const char *const names[] = {[DOUBT_FEW_RUNS] = "too few runs",
                                        [DOUBT_COARSE_METRIC] = "coarse metric",
                                        [DOUBT_STALLS] = "stalls"};
    return names[doubt];
}

/* Times add up, and rates do not. */
static double time_of(const Experiment *experiment, double figure) {
    return experiment->higher_is_better ? 1 / figure : figure;
}

static Outcome runs_compare(const Experiment *experiment, const Variant *variant, int pairs) {
    double *ratios = allocate(pairs, sizeof *ratios), baseline_total = 0, variant_total = 0;
    for (int round = 0; round < pairs; round++) {
        double baseline_time = time_of(experiment, experiment->variants[0].figures[round]);
        double variant_time = time_of(experiment, variant->figures[round]);
        ratios[round] = baseline_time / variant_time;
        baseline_total += baseline_time;
        variant_total += variant_time;
    }
    Outcome outcome = {.comparison =
                           statistics_compare(ratios, pairs, experiment->variant_count - 1),
                       .total_speedup = pairs ? baseline_total / variant_total : NAN};
    free(ratios);
    return outcome;
}

/* Whether the figures are all the same, but for those that trimming leaves out. */
static bool is_constant(const double *figures, int count) {
    double median = statistics_median(figures, count);
    int below = 0, above = 0;
    for (int run = 0; run < count; run++) {
        below += figures[run] < median;
        above += figures[run] > median;
    }
    return GREATER(below, above) <= statistics_trimmed(count);
}

/* The least distance from `value` to a figure that differs from it. */
static double least_step(double value, const double *figures, int count) {
    double step = INFINITY;
    for (int run = 0; run < count; run++)
        if (figures[run] != value)
            step = fmin(step, fabs(figures[run] - value));
    return step;
}

/* Rounding makes 1.49 and 1.51 a steady 1 and 2. So one side must vary, and if the other does not,
 * they must lie further apart than a single step of the metric. */
static bool is_too_coarse(const double *first, const double *second, int count) {
    int constant_sides = is_constant(first, count) + is_constant(second, count);
    if (constant_sides != 1)
        return constant_sides == 2;
    const double *varying = is_constant(first, count) ? second : first;
    double distance = fabs(statistics_median(first, count) - statistics_median(second, count));
    double step = INFINITY;
    for (int run = 0; run < count; run++)
        step = fmin(step, least_step(varying[run], varying, count));
    return round(distance / step) <= 1;
}

static bool total_disagrees(const Outcome *outcome) {
    if (outcome->comparison.verdict == VERDICT_FASTER)
        return outcome->total_speedup <= 1;
    return outcome->comparison.verdict == VERDICT_SLOWER && outcome->total_speedup >= 1;
}

Outcome variant_judge(const Experiment *experiment, const Variant *variant) {
    const Variant *baseline = experiment->variants;
    if (variant->failure)
        return (Outcome){{NAN, NAN, NAN, VERDICT_FAILED}, NAN, DOUBT_NONE};
    if (variant == baseline)
        return (Outcome){{1, 1, 1, VERDICT_BASELINE}, 1, DOUBT_NONE};
    int pairs = baseline->failure ? 0 : LESSER(baseline->run_count, variant->run_count);
    Outcome outcome = runs_compare(experiment, variant, pairs);
    if (pairs < 2) {
        outcome.doubt = DOUBT_FEW_RUNS;
    } else if (total_disagrees(&outcome)) {
        outcome.doubt = DOUBT_STALLS;
    } else if (is_too_coarse(baseline->figures, variant->figures, pairs)) {
        outcome.doubt = DOUBT_COARSE_METRIC;
        outcome.comparison.low = outcome.comparison.high = NAN;
    }
    if (outcome.doubt)
        outcome.comparison.verdict = VERDICT_NONE;
    return outcome;
}
