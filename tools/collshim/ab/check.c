#include "tools/collshim/ab/check.h"

#include "base/format.h"
#include "base/memory.h"
#include "tools/collshim/support/cli.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

Check check_create(const char *pattern, const char *tolerance) {
    Check check = {.pattern = pattern_create("--check", pattern), .tolerance = NAN};
    if (!tolerance)
        return check;
    if (!pattern)
        cli_refuse("--tolerance needs --check");
    size_t length = number_read(tolerance, &check.tolerance);
    if (!length || tolerance[length] || !(check.tolerance >= 0 && check.tolerance < 1))
        cli_refuse("--tolerance: '%s' is not a relative amount from 0 to below 1, such as 1e-9",
                   tolerance);
    return check;
}

void check_free(Check *check) {
    pattern_free(check->pattern);
    matches_free(&check->expected);
}

/* Digits inside a word, as in a name or a hexadecimal checksum, are text. */
static bool starts_number(const char *line, const char *at) {
    const char *digits = at + (*at == '-' || *at == '+');
    bool is_in_word =
        digits == at && at > line && (isalnum((unsigned char)at[-1]) || at[-1] == '_');
    bool is_hexadecimal = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
    return !is_in_word && !is_hexadecimal && isdigit((unsigned char)digits[*digits == '.']);
}

/* A number, or else one character; the character 0 ends the line. */
typedef struct {
    bool is_number;
    double value;
} Token;

/* Blanks are skipped, since the padding of a column changes with its number. */
static Token token_next(const char *line, const char **at) {
    *at += strspn(*at, " \t");
    Token token = {starts_number(line, *at), (unsigned char)**at};
    *at += token.is_number ? number_read(*at, &token.value) : 1;
    return token;
}

static bool is_within(double a, double b, double tolerance) {
    return isfinite(a - b) && fabs(a - b) <= tolerance * fmax(fabs(a), fabs(b));
}

/* As strcmp. With a tolerance, numbers count by their value. */
static int line_compare(const char *first, const char *second, double tolerance) {
    if (isnan(tolerance))
        return strcmp(first, second);
    for (const char *first_at = first, *second_at = second;;) {
        Token a = token_next(first, &first_at), b = token_next(second, &second_at);
        if (a.is_number != b.is_number)
            return a.is_number - b.is_number;
        if (a.value != b.value && !(a.is_number && is_within(a.value, b.value, tolerance)))
            return a.value < b.value ? -1 : 1;
        if (!a.is_number && a.value == 0)
            return 0;
    }
}

static int line_order(const void *left, const void *right, void *tolerance) {
    return line_compare(*(char *const *)left, *(char *const *)right, *(double *)tolerance);
}

static void lines_sort(const Check *check, Matches *lines) {
    double tolerance = isnan(check->tolerance) ? NAN : 0; /* "nearly equal" is no order */
    qsort_r(lines->list, lines->count, sizeof *lines->list, line_order, &tolerance);
}

/* Numbers that are nearly equal may sort differently in two runs, so the partner of an expected
 * line is the first of the remaining ones that agrees with it. It is moved to the same place. */
static bool partner_find(const Check *check, Matches *found, size_t place) {
    for (size_t index = place; index < found->count; index++) {
        char *line = found->list[index];
        if (line_compare(check->expected.list[place], line, check->tolerance) != 0)
            continue;
        memmove(found->list + place + 1, found->list + place, (index - place) * sizeof line);
        found->list[place] = line;
        return true;
    }
    return false;
}

static const char *line_at(const Matches *lines, size_t place) {
    return place < lines->count ? lines->list[place] : "";
}

static char *difference_describe(const Check *check, Matches *found) {
    size_t place = 0;
    while (place < check->expected.count && partner_find(check, found, place))
        place++;
    if (place == check->expected.count && place == found->count)
        return NULL;
    return format_string("--check found '%s' where the baseline's first run had '%s'",
                         line_at(found, place), line_at(&check->expected, place));
}

char *check_judge(Check *check, const char *path) {
    if (!check->pattern)
        return NULL;
    Matches found = pattern_find_lines(check->pattern, path);
    if (!found.count)
        return string_copy("--check matched no line");
    lines_sort(check, &found);
    if (!check->expected.count) {
        check->expected = found;
        return NULL;
    }
    char *fault = difference_describe(check, &found);
    matches_free(&found);
    return fault;
}
