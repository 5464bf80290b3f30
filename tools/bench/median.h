/* The median, for every timing program. */
#pragma once

#include <stdlib.h>

static inline int median_compare(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts `values`. */
static inline double median(double *values, int count) {
    qsort(values, count, sizeof *values, median_compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
