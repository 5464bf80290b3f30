/* What no collective between two cores of this machine can beat: the time for a cache line to pass,
 * and the time to move a message through a ring by the best of the ways to store it. There is no
 * protocol here but a counter for each side. */
#include "base/clock.h"
#include "base/memory.h"
#include "shim/data/copy.h"
#include "tools/bench/median.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>

enum { SAMPLES = 15, TRIPS = 2000, LARGEST = 16 << 20, CHUNK = 32 << 10, SLOTS = 16 };
enum { BY_MEMCPY = STORE_COUNT };

typedef struct {
    alignas(128) atomic_size_t meetings;
    alignas(128) atomic_size_t written;
    alignas(128) atomic_size_t read;
    alignas(4096) char ring[SLOTS][CHUNK];
    double input[2 * (size_t)LARGEST / sizeof(double)];
    char output[2 * (size_t)LARGEST];
} Side;

static Side sides[2];

/* In an exchange both sides send, and each copies a block for itself too, as an alltoall does. */
typedef struct {
    size_t bytes;
    bool is_exchange;
    int into_ring, into_output; /* each a Store, or BY_MEMCPY */
} Way;

static void meet(int own) {
    size_t meeting = ++sides[own].meetings;
    while (sides[!own].meetings < meeting)
        continue;
}

static void copy(void *to, const void *from, size_t bytes, int way) {
    if (way == BY_MEMCPY)
        memcpy(to, from, bytes);
    else
        copy_long(to, from, bytes, way);
}

static void move(int own, const Way *way) {
    Side *side = &sides[own], *other = &sides[!own];
    size_t chunks = way->bytes / CHUNK, first_written = side->written, first_read = side->read;
    size_t written = way->is_exchange || own == 0 ? 0 : chunks,
           read = way->is_exchange || own ? 0 : chunks;
    const char *input = (const char *)side->input;
    while (written < chunks || read < chunks) {
        if (written < chunks && first_written + written < other->read + SLOTS) {
            copy(side->ring[(first_written + written) % SLOTS], input + written * CHUNK, CHUNK,
                 way->into_ring);
            copy_finish(way->into_ring);
            atomic_store_explicit(&side->written, first_written + written + 1,
                                  memory_order_release);
            size_t offset = way->bytes + written++ * CHUNK;
            if (way->is_exchange)
                copy(side->output + offset, input + offset, CHUNK, way->into_output);
        }
        if (read < chunks && first_read + read < other->written) {
            copy(side->output + read * CHUNK, other->ring[(first_read + read) % SLOTS], CHUNK,
                 way->into_output);
            atomic_store_explicit(&side->read, first_read + ++read, memory_order_release);
        }
    }
}

/* The input is rewritten before each sample, as collshim-bench does. */
static double time_way(int own, const Way *way) {
    double seconds[SAMPLES];
    size_t words = (way->is_exchange ? 2 : !own) * way->bytes / sizeof(double);
    for (int sample = 0; sample < SAMPLES; sample++) {
        for (size_t i = 0; i < words; i++)
            sides[own].input[i] = sample;
        meet(own);
        double start = clock_seconds();
        move(own, way);
        meet(own);
        seconds[sample] = clock_seconds() - start;
    }
    return median(seconds, SAMPLES);
}

static double time_line(int own) {
    static alignas(128) atomic_long turn;
    meet(own);
    double start = clock_seconds();
    for (int trip = 0; trip < TRIPS; trip++) {
        while (atomic_load_explicit(&turn, memory_order_acquire) % 2 != own)
            continue;
        atomic_store_explicit(&turn, turn + 1, memory_order_release);
    }
    return (clock_seconds() - start) / (2 * TRIPS);
}

static void print_row(int own, size_t bytes, bool is_exchange) {
    Way best = {bytes, is_exchange, BY_MEMCPY, BY_MEMCPY};
    double line = time_line(own), by_memcpy = time_way(own, &best), least = by_memcpy;
    for (int turn = 0; turn < STORE_COUNT * STORE_COUNT; turn++) {
        Way way = {bytes, is_exchange, turn / STORE_COUNT, turn % STORE_COUNT};
        double seconds = time_way(own, &way);
        best = seconds < least ? way : best;
        least = LESSER(least, seconds);
    }
    if (own == 0)
        printf("%-9s %6zu KiB %8.0f %10.1f %10.1f  %s, %s\n", is_exchange ? "exchange" : "one way",
               bytes >> 10, 1e9 * line, 1e6 * by_memcpy, 1e6 * least,
               best.into_ring == BY_MEMCPY ? "memcpy" : STORE_NAMES[best.into_ring],
               best.into_output == BY_MEMCPY ? "memcpy" : STORE_NAMES[best.into_output]);
}

static void *run_side(void *side) {
    int own = (int)((Side *)side - sides);
    time_line(own);
    double line = time_line(own);
    if (own == 0)
        printf("One cache line from core to core: %.1f ns\n\n%20s %8s %10s %10s  %s\n", 1e9 * line,
               "", "line ns", "memcpy us", "best us", "its stores into the ring, and the output");
    for (int is_exchange = 0; is_exchange < 2; is_exchange++)
        for (size_t bytes = 256 << 10; bytes <= LARGEST; bytes *= 4)
            print_row(own, bytes, is_exchange);
    return NULL;
}

/* The next allowed processor after `*processor`, as a set; an empty one if there is none. */
static cpu_set_t next_processor(const cpu_set_t *allowed, int *processor) {
    do
        ++*processor;
    while (*processor < CPU_SETSIZE && !CPU_ISSET(*processor, allowed));
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(*processor, &one);
    return one;
}

int main(void) {
    cpu_set_t allowed;
    int processor = -1;
    if (sched_getaffinity(0, sizeof allowed, &allowed) || CPU_COUNT(&allowed) < 2) {
        fputs("machine-limits: it needs two processors; choose them with taskset\n", stderr);
        return 1;
    }
    cpu_set_t first = next_processor(&allowed, &processor),
              second = next_processor(&allowed, &processor);
    pthread_t helper;
    if (sched_setaffinity(0, sizeof second, &second) ||
        pthread_create(&helper, NULL, run_side, &sides[1]) ||
        sched_setaffinity(0, sizeof first, &first)) {
        perror("machine-limits");
        return 1;
    }
    run_side(&sides[0]);
    return pthread_join(helper, NULL);
}
