/* The pieces of a page: markup that keeps users' text as text, and the axes of plots. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Prints `markup`, in which $s takes a string, always escaped, $d an int and $f a double.
 * There is no way to pass a string unescaped. */
void html_print(FILE *out, const char *markup, ...);

/* Begins a page that has no script and loads nothing, and whose policy forbids both. */
void html_begin(FILE *out, const char *title);

enum { AXIS_MAX_TICKS = 16 };

typedef struct {
    double low, high;
    bool is_logarithmic;
    double ticks[AXIS_MAX_TICKS];
    int tick_count;
} Axis;

/* An axis that covers low to high, with ticks at round numbers. */
Axis axis_create(double low, double high, bool is_logarithmic);

/* Where a value lies, from 0 to 100. Values beyond the axis stay at its end. */
double axis_percent(const Axis *axis, double value);
