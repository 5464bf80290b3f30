/* What no collective on this machine can beat: the time for a cache line to pass from one core to
 * another, and the time to copy a message that this core or another has just written. */
#include "base/clock.h"
#include "tools/bench/median.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { SAMPLES = 31, TRIPS = 10000, LARGEST = 64 << 20 };

/* The main thread stores odd turns; the helper rewrites `bytes` of `source` and answers. */
typedef struct {
    _Alignas(128) atomic_long turn;
    _Alignas(128) size_t bytes;
    double *source;
} Shared;

enum { LAST_TURN = -1 };

static void rewrite(const Shared *shared, long value) {
    for (size_t i = 0, count = shared->bytes / sizeof(double); i < count; i++)
        shared->source[i] = (double)value;
}

static void *helper_answer(void *argument) {
    Shared *shared = argument;
    for (long turn;
         (turn = atomic_load_explicit(&shared->turn, memory_order_acquire)) != LAST_TURN;) {
        if (turn % 2 == 0)
            continue;
        rewrite(shared, turn);
        atomic_store_explicit(&shared->turn, turn + 1, memory_order_release);
    }
    return NULL;
}

static void helper_ask(Shared *shared) {
    long turn = atomic_load_explicit(&shared->turn, memory_order_relaxed) + 1;
    atomic_store_explicit(&shared->turn, turn, memory_order_release);
    while (atomic_load_explicit(&shared->turn, memory_order_acquire) == turn)
        continue;
}

static double time_cache_line(Shared *shared) {
    double seconds[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        double start = clock_seconds();
        for (int trip = 0; trip < TRIPS; trip++)
            helper_ask(shared);
        seconds[sample] = (clock_seconds() - start) / (2 * TRIPS);
    }
    return median(seconds, SAMPLES);
}

static double time_copy(Shared *shared, void *target, int helper_writes) {
    static void *(*volatile const copy)(void *, const void *, size_t) = memcpy; /* not elided */
    double seconds[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        if (helper_writes)
            helper_ask(shared);
        else
            rewrite(shared, sample);
        double before = clock_seconds(), start = clock_seconds();
        copy(target, shared->source, shared->bytes);
        seconds[sample] = clock_seconds() - start - (start - before);
    }
    return median(seconds, SAMPLES);
}

/* Binds a thread to the next allowed processor after `*processor`. Returns 0, or an error. */
static int bind_to_next(pthread_t thread, const cpu_set_t *allowed, int *processor) {
    do
        ++*processor;
    while (*processor < CPU_SETSIZE && !CPU_ISSET(*processor, allowed));
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(*processor, &one);
    return pthread_setaffinity_np(thread, sizeof one, &one);
}

int main(void) {
    static _Alignas(4096) double source[LARGEST / sizeof(double)], target[LARGEST / sizeof(double)];
    static Shared shared = {.source = source};
    cpu_set_t allowed;
    pthread_t helper;
    int processor = -1;
    if (sched_getaffinity(0, sizeof allowed, &allowed) ||
        pthread_create(&helper, NULL, helper_answer, &shared) ||
        bind_to_next(pthread_self(), &allowed, &processor) ||
        bind_to_next(helper, &allowed, &processor)) {
        fputs("machine-limits: it needs two processors; choose them with taskset\n", stderr);
        return 1;
    }
    printf("One cache line from core to core: %.1f ns\n\n", 1e9 * time_cache_line(&shared));
    printf("%10s %26s %26s\n", "memcpy of", "data written by this core", "by the other core");
    for (shared.bytes = 4096; shared.bytes <= LARGEST; shared.bytes *= 4) {
        printf("%6zu KiB", shared.bytes >> 10);
        for (int helper_writes = 0; helper_writes < 2; helper_writes++) {
            double seconds = time_copy(&shared, target, helper_writes);
            printf(" %11.2f us %6.1f GB/s", 1e6 * seconds, 1e-9 * (double)shared.bytes / seconds);
        }
        putchar('\n');
    }
    atomic_store_explicit(&shared.turn, LAST_TURN, memory_order_release);
    return pthread_join(helper, NULL);
}
