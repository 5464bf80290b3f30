/* The time that this process may lose to races: 150 ms in its first ten seconds, of which 50 at
 * once, and then 1.5% of the run. It goes by this rank's clock, so it may only make a rank refuse a
 * meeting. */
#pragma once

void budget_start(void);

/* In seconds; it may be negative. */
double budget_left(void);

/* A candidate that is faster than the winner so far gives time back. */
void budget_spend(double seconds);
