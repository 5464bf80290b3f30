/* Steady clocks. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline double clock_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The cheapest one, in a unit of about a nanosecond or less. */
static inline uint64_t clock_ticks(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
#endif
}

/* The same, once all loads before it have ended. */
static inline uint64_t clock_ticks_in_order(void) {
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#endif
    return clock_ticks();
}
