/* Keeps the MPI library moving while the shim does its collectives: a peer may depend on one of
 * this rank's pending sends, one-sided transfers or nonblocking collectives. */
#pragma once

#include "base/memory.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { CALLS_PER_LOOK = 8 };

typedef struct {
    atomic_int countdown; /* calls until the next look at the clock */
    /* The library's own collective would have taken in the messages sent before it. */
    atomic_bool owed;
} Progress;

extern __attribute__((visibility("hidden"))) Progress progress;

void progress_start(void);
void progress_stop(void);

void progress_make(void);
void progress_catch_up(bool will_wait);

/* For a call in which the library itself does enough for the next few. */
static inline void progress_take_as_made(void) {
    atomic_store_explicit(&progress.countdown, CALLS_PER_LOOK, memory_order_relaxed);
}

/* Once in every call, whether or not it has to wait. It takes a small, fixed share of the time at
 * most, so calls that come back to back seldom pay for it, and never one that is about to drive the
 * library itself. */
static inline void progress_if_due(bool will_wait, bool will_drive) {
    int left = atomic_load_explicit(&progress.countdown, memory_order_relaxed) - 1;
    atomic_store_explicit(&progress.countdown, will_drive ? 1 : left, memory_order_relaxed);
    atomic_store_explicit(&progress.owed, true, memory_order_relaxed);
    if (UNLIKELY(left <= 0) && !will_drive)
        progress_catch_up(will_wait);
}
