/* Keeps the MPI library moving while the shim does its collectives: a peer may depend on one of
 * this rank's pending sends, one-sided transfers or nonblocking collectives. */
#pragma once

#include "base/clock.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    _Atomic uint64_t due; /* in ticks */
    /* The library's own collective would have taken in the messages sent before it. */
    atomic_bool owed;
} Progress;

extern __attribute__((visibility("hidden"))) Progress progress;

void progress_start(void);
void progress_stop(void);

void progress_make(void);
void progress_catch_up(uint64_t now);

/* Once in every call, whether or not it has to wait. It takes a small, fixed share of the time at
 * most, so calls that come back to back seldom pay for it. */
static inline void progress_if_due(void) {
    uint64_t now = clock_ticks();
    atomic_store_explicit(&progress.owed, true, memory_order_relaxed);
    if (now >= atomic_load_explicit(&progress.due, memory_order_relaxed))
        progress_catch_up(now);
}
