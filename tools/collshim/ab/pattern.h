/* Reads a job's output with the user's regular expressions, for --metric and --check. */
#pragma once

#include <regex.h>
#include <stddef.h>

/* POSIX extended syntax, and \d for a digit. Refuses a bad one. NULL text gives NULL. */
regex_t *pattern_create(const char *option, const char *text);
void pattern_free(regex_t *pattern);

/* The number in the last matching line: in the first group or, with none, the first number from
 * where the match starts. NAN if there is none. */
double pattern_find_number(const regex_t *pattern, const char *path);

/* Lines without their newlines. Owns them. */
typedef struct {
    char **list;
    size_t count;
} Matches;

Matches pattern_find_lines(const regex_t *pattern, const char *path);
void matches_free(Matches *matches);

/* As strtod, but it also takes Fortran's exponent, as in 1.5D+02. Returns the characters read. */
size_t number_read(const char *text, double *number);
