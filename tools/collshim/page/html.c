#include "tools/collshim/page/html.h"

#include "page_style.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static void text_escape(FILE *out, const char *text) {
    for (; *text; text++)
        fprintf(out, strchr("&<>\"'", *text) ? "&#%d;" : "%c", *text);
}

void html_print(FILE *out, const char *markup, ...) {
    va_list values;
    va_start(values, markup);
    for (const char *at = markup; *at; at++) {
        if (*at != '$')
            fputc(*at, out);
        else if (*++at == 's')
            text_escape(out, va_arg(values, const char *));
        else if (*at == 'd')
            fprintf(out, "%d", va_arg(values, int));
        else
            fprintf(out, "%.2f", va_arg(values, double));
    }
    va_end(values);
}

void html_begin(FILE *out, const char *title) {
    html_print(out,
               "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
               "<meta http-equiv=Content-Security-Policy "
               "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
               "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
               "<title>$s</title>\n<style>\n",
               title);
    fprintf(out, "%s</style>\n", PAGE_STYLE);
}

/* The least of 1, 2 and 5 times a power of ten that reaches `least`. */
static double round_step(double least) {
    double power = pow(10, floor(log10(least))), digit = least / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

/* Ticks at equal steps would crowd one end of a wide logarithmic axis, so there they are powers. */
Axis axis_create(double low, double high, bool is_logarithmic) {
    double slack = 0.06 * fmax(is_logarithmic ? log(high / low) : high - low,
                               is_logarithmic ? 0.1 : 0.1 * high);
    Axis axis = {.low = is_logarithmic ? low / exp(slack) : fmax(0, low - slack),
                 .high = is_logarithmic ? high * exp(slack) : high + slack,
                 .is_logarithmic = is_logarithmic};
    bool by_powers = is_logarithmic && axis.high > 4 * axis.low;
    double first = by_powers ? log2(axis.low) : axis.low;
    double last = by_powers ? log2(axis.high) : axis.high;
    double step = by_powers ? ceil((last - first) / 5) : round_step((last - first) / 6);
    for (int index = 0; index < AXIS_MAX_TICKS; index++) {
        double tick = step * (ceil(first / step) + index);
        if (tick <= last)
            axis.ticks[axis.tick_count++] = by_powers ? exp2(tick) : tick;
    }
    return axis;
}

double axis_percent(const Axis *axis, double value) {
    double part = axis->is_logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                                       : (value - axis->low) / (axis->high - axis->low);
    return 100 * fmin(1, fmax(0, part));
}
