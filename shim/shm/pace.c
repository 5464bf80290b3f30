#include "shim/shm/pace.h"

#include "base/clock.h"
#include "base/memory.h"

enum {
    STEPS_PER_DOUBLING = 8,
    MOST_RISE = 5, /* steps in one sample */
    TRIAL_CHUNKS = 4,
    /* Readers are at most a ring behind. */
    VERDICT_AFTER = 16,
    /* A ring's first lap says nothing, since its pages are new. Later trials cost under 1%. */
    FIRST_TRIAL_AFTER = 32,
    MOST_DOUBLINGS = 5,
};

/* The first bits after the leading one stand in for the logarithm's fraction. */
static Cost cost_of(uint64_t ticks_per_kib) {
    uint64_t ticks = LESSER(GREATER(ticks_per_kib, STEPS_PER_DOUBLING), 1 << 30);
    int shift = 60 - __builtin_clzll(ticks);
    return (Cost)((uint64_t)shift * STEPS_PER_DOUBLING + (ticks >> shift));
}

static uint64_t ticks_of(Cost cost) {
    if (!cost)
        return 0;
    return (uint64_t)(STEPS_PER_DOUBLING + cost % STEPS_PER_DOUBLING)
           << (cost / STEPS_PER_DOUBLING - 1);
}

Cost cost_update(Cost old, uint64_t ticks, size_t bytes) {
    Cost sample = cost_of(ticks * 1024 / bytes);
    return old ? LESSER(sample, old + MOST_RISE) : sample;
}

static uint64_t read_ticks(const ReadCosts *reader, int way) {
    return ticks_of(atomic_load_explicit(&reader->of[way], memory_order_relaxed));
}

static Store best_of(const Pace *pace) {
    return pace->best ? pace->best - 1 : STORE_OWNING;
}

/* Another way must be clearly better. */
static void decide(Pace *pace, const ReadCosts *reader) {
    Store best = best_of(pace);
    uint64_t least = (ticks_of(pace->write[best]) + read_ticks(reader, best)) * 7 / 8;
    for (Store store = 0; store < STORE_COUNT; store++) {
        uint64_t ticks = ticks_of(pace->write[store]) + read_ticks(reader, store);
        if (ticks < least && read_ticks(reader, store)) {
            least = ticks;
            pace->best = store + 1;
        }
    }
}

Store pace_next(Pace *pace, const ReadCosts *reader, bool *is_trial) {
    int into_trial = pace->chunks++ - (FIRST_TRIAL_AFTER << pace->trials);
    *is_trial = into_trial >= 0 && into_trial < STORE_COUNT * TRIAL_CHUNKS;
    if (*is_trial)
        return into_trial / TRIAL_CHUNKS;
    if (into_trial == STORE_COUNT * TRIAL_CHUNKS + VERDICT_AFTER) {
        decide(pace, reader);
        pace->chunks = 0;
        pace->trials += pace->trials < MOST_DOUBLINGS;
    }
    return best_of(pace);
}

bool pace_lends(Pace *pace, const ReadCosts *reader, int readers_waiting, bool at_first) {
    enum { FIRST_TRIAL = 8, RING_TRIAL = 128 };
    int turn = pace->long_messages++;
    uint64_t single = read_ticks(reader, COST_SINGLE_COPY);
    uint64_t write = ticks_of(pace->write[best_of(pace)]);
    /* The count wraps, so each way is tried again once in 256 messages. */
    if (turn == FIRST_TRIAL || turn == RING_TRIAL)
        return turn == FIRST_TRIAL;
    if (!single || !write)
        return at_first;
    return single < readers_waiting * write + read_ticks(reader, best_of(pace));
}

uint64_t pace_time_fetch(const char *data, size_t bytes) {
    uint64_t start = clock_ticks_in_order();
    for (size_t at = 0; at < bytes; at += 64)
        (void)*(const volatile char *)(data + at);
    return clock_ticks_in_order() - start;
}
