/* --check and --tolerance: whether a run printed the same lines as the baseline's first run. */
#pragma once

#include "tools/collshim/ab/pattern.h"

typedef struct {
    regex_t *pattern; /* or NULL */
    double tolerance; /* relative; NAN if the text must be the same */
    Matches expected; /* from the first run that was judged */
} Check;

/* Either text may be NULL. Refuses bad ones. */
Check check_create(const char *pattern, const char *tolerance);
void check_free(Check *check);

/* What is wrong with the output in this file, for the caller to free; or NULL. Ranks print in any
 * order, so the order of the lines does not count. */
char *check_judge(Check *check, const char *path);
