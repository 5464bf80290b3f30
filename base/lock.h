/* A lock that is held for a few nanoseconds, where a mutex would cost more than the work. */
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Starts zeroed. */
typedef struct {
    atomic_bool taken;
} Lock;

static inline bool lock_try(Lock *lock) {
    return !atomic_exchange_explicit(&lock->taken, true, memory_order_acquire);
}

static inline void lock_take(Lock *lock) {
    while (!lock_try(lock))
        sched_yield();
}

static inline void lock_give(Lock *lock) {
    atomic_store_explicit(&lock->taken, false, memory_order_release);
}
