/* Saves something again and again, from a thread that takes no signal and calls no MPI function.
 * A job can be killed with no warning, and a signal handler would change the program's. */
#pragma once

/* The gaps between calls of `save` grow with the age of the run. */
void checkpoints_start(void (*save)(void));

/* No call of `save` is under way after it. It may come without a start. */
void checkpoints_stop(void);
