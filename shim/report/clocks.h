/* The report's clocks: cheap ticks for every call, and seconds that can be compared between hosts.
 */
#pragma once

#include "base/clock.h"
#include "shim/job/library.h"

#if defined(COLLSHIM_SIMULATED)
static inline double clocks_seconds(void) {
    return PMPI_Wtime();
}

static inline uint64_t clocks_ticks(void) {
    return (uint64_t)(PMPI_Wtime() * 1e9) + 1;
}
#else
static inline double clocks_seconds(void) {
    return clock_seconds();
}

static inline uint64_t clocks_ticks(void) {
    return clock_ticks();
}
#endif

/* Collective over the world, at the start of the run and after its end. */
void clocks_start(void);
void clocks_stop(void);

/* Since the start. Any thread may ask. */
double clocks_elapsed(void);
double clocks_tick_seconds(void);

/* After the stop: what rank 0's clock showed when this rank's showed `seconds`. */
double clocks_common(double seconds);
