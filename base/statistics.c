#include "base/statistics.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Less than the 5% that we claim: the trimmed t-interval is approximate, and the claim is a bound.
 */
static const double FALSE_ALARM_RISK = 0.03;

const char *verdict_name(Judgement verdict) {
    static const char *const names[] = {"no difference", "faster",     "slower",
                                        "baseline",      "no verdict", "failed"};
    return names[verdict];
}

static int number_order(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double *sorted_copy(const double *values, int count) {
    double *sorted = allocate(count, sizeof *sorted);
    memcpy(sorted, values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, number_order);
    return sorted;
}

double statistics_median(const double *values, int count) {
    if (count == 0)
        return NAN;
    double *sorted = sorted_copy(values, count);
    double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    free(sorted);
    return median;
}

/* P(|T| < sqrt(freedom) tan(angle)). For whole degrees of freedom it is a finite series in cosines.
 */
static double student_within(double angle, int freedom) {
    bool odd = freedom % 2;
    double term = odd ? cos(angle) : 1, sum = 0;
    for (int power = odd; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cos(angle) * cos(angle) * (power + 1) / (power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double statistics_student(double risk, int freedom) {
    double low = 0, high = M_PI_2;
    for (int halving = 0; halving < 50; halving++) {
        double middle = (low + high) / 2;
        if (student_within(middle, freedom) < 1 - risk)
            low = middle;
        else
            high = middle;
    }
    return sqrt(freedom) * tan(high);
}

static double mean_of(const double *values, int count) {
    double sum = 0;
    for (int index = 0; index < count; index++)
        sum += values[index];
    return sum / count;
}

/* The standard error of a trimmed mean: the values left out count as the nearest one kept. */
static double trimmed_error(double *sorted, int count, int trimmed) {
    for (int index = 0; index < trimmed; index++) {
        sorted[index] = sorted[trimmed];
        sorted[count - 1 - index] = sorted[count - 1 - trimmed];
    }
    double mean = mean_of(sorted, count), squares = 0, kept = count - 2 * trimmed;
    for (int index = 0; index < count; index++)
        squares += (sorted[index] - mean) * (sorted[index] - mean);
    return sqrt(squares / (kept * (kept - 1)));
}

int statistics_trimmed(int pairs) {
    return (pairs - 2) / 5;
}

/* Yuen's trimmed t-interval on the logarithms, with Bonferroni's correction. Trimming keeps a run
 * that something else disturbed from hiding a gain; six pairs or fewer have none to spare. */
Comparison statistics_compare(const double *ratios, int pairs, int rivals) {
    if (pairs < 2)
        return (Comparison){pairs ? ratios[0] : NAN, NAN, NAN, VERDICT_NO_DIFFERENCE};
    double *logs = sorted_copy(ratios, pairs);
    for (int index = 0; index < pairs; index++)
        logs[index] = log(logs[index]);
    int trimmed = statistics_trimmed(pairs), kept = pairs - 2 * trimmed;
    double centre = mean_of(logs + trimmed, kept);
    double margin = statistics_student(FALSE_ALARM_RISK / rivals, kept - 1) *
                    trimmed_error(logs, pairs, trimmed);
    free(logs);
    Comparison result = {exp(centre), exp(centre - margin), exp(centre + margin),
                         VERDICT_NO_DIFFERENCE};
    if (result.low > 1)
        result.verdict = VERDICT_FASTER;
    if (result.high < 1)
        result.verdict = VERDICT_SLOWER;
    return result;
}

/* Each doubling of the rivals halves the risk that one may take, and three more pairs pay for it.
 */
int statistics_default_pairs(int rivals) {
    return 14 + (int)lround(3 * log2(rivals));
}

void statistics_shuffle(int *order, int count, unsigned short state[3]) {
    for (int index = 0; index < count; index++) {
        int other = (int)(erand48(state) * (index + 1));
        order[index] = other == index ? index : order[other];
        order[other] = index;
    }
}
