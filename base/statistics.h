/* Decides whether one thing is faster than another, from noisy measurements taken in pairs. */
#pragma once

#include <stdbool.h>

/* The confidence that we claim for all the intervals of an experiment together. */
enum { CONFIDENCE_PERCENT = 95 };

typedef enum {
    VERDICT_NO_DIFFERENCE,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_BASELINE,
    VERDICT_NONE, /* the measurements cannot support one */
    VERDICT_FAILED
} Judgement;

/* A speed-up and its confidence interval. What there are too few pairs for is NAN. */
typedef struct {
    double speedup, low, high;
    Judgement verdict;
} Comparison;

const char *verdict_name(Judgement verdict);

/* `ratios` are positive: the baseline's time over the rival's, one for each pair of runs.
 * `rivals` is how many such comparisons share the chance of a false alarm. */
Comparison statistics_compare(const double *ratios, int pairs, int rivals);

/* How many of the ratios at each end that comparison leaves out. */
int statistics_trimmed(int pairs);

/* How many pairs find a 10% gain under 5% noise at least nine times in ten. */
int statistics_default_pairs(int rivals);

/* NAN when there are no values. */
double statistics_median(const double *values, int count);

/* The t that Student's distribution exceeds, on either side, with probability `risk`. */
double statistics_student(double risk, int freedom);

/* Fills `order` with a random permutation of 0 ... count - 1. `state` is that of erand48. */
void statistics_shuffle(int *order, int count, unsigned short state[3]);
