/* Waiting for another rank's store. Every wait keeps the MPI library moving, since the peer may be
 * blocked on one of this rank's pending operations, and gives the processor up before long. */
#pragma once

#include <stdbool.h>

/* The node has more ranks than processors. The same on all its ranks. */
extern __attribute__((visibility("hidden"))) bool wait_crowded;

void wait_start(bool crowded);
void wait_stop(void);

/* Call it between looks at the awaited word, with `tries` starting at 0. */
void wait_pause(unsigned *tries);
