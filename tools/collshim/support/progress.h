/* Tells the user how far a long command is: a bar on a terminal, plain lines in a log. */
#pragma once

#include "base/clock.h"

typedef struct {
    double start, expected_end; /* on the clock below; expected_end is 0 while unknown */
    char activity[64];
} Progress;

/* Seconds on a monotonic clock. */

/* Names what happens next. A log gets a line only when the activity differs from the last one.
 * `seconds_left` is NAN while unknown. */
void progress_update(Progress *progress, const char *activity, double seconds_left);

/* Brings the bar up to date, or takes it away before something else is printed. */
void progress_draw(const Progress *progress);
void progress_erase(void);
