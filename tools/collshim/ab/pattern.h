/* Reads a job's output with the user's regular expressions, for --metric and --check. */
#pragma once

#include <regex.h>

/* POSIX extended syntax, and \d for a digit. Refuses a bad one. NULL text gives NULL. */
regex_t *pattern_create(const char *option, const char *text);
void pattern_free(regex_t *pattern);

/* The number in the last matching line: in the first group or, with none, the first number from
 * where the match starts. NAN if there is none. */
double pattern_find_number(const regex_t *pattern, const char *path);

/* The matching lines, each ending in a newline; sorted, since ranks print in any order.
 * The caller frees the result. */
char *pattern_find_lines(const regex_t *pattern, const char *path);
