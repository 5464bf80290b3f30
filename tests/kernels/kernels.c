// The copy and fold kernels at every offset, and the choice among the ways of storing. It needs
// only the C library, so that it can be built for another processor.
#include "shim/data/kernels.h"

#include "base/memory.h"
#include "shim/shm/pace.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROOM = 6000, UNTOUCHED = 0xA5 };

static alignas(64) unsigned char source[ROOM], other[ROOM], target[ROOM], expected[ROOM];

static void require(bool holds, const char *what, size_t detail) {
    if (!holds) {
        fprintf(stderr, "FAILED: %s (%zu)\n", what, detail);
        exit(1);
    }
}

static void check_copy(Store store, size_t to, size_t from, size_t bytes) {
    memset(target, UNTOUCHED, ROOM);
    memset(expected, UNTOUCHED, ROOM);
    memcpy(expected + to, source + from, bytes);
    copy_stored(target + to, source + from, bytes, store);
    copy_finish(store);
    require(memcmp(target, expected, ROOM) == 0, STORE_NAMES[store], bytes);
}

static void check_copies(void) {
    const size_t lengths[] = {1, 4, 8, 511, 512, 575, 1024, 1089, 5000};
    for (size_t i = 0; i < ROOM; i++)
        source[i] = (unsigned char)(i * 7 + i / 251);
    for (Store store = 0; store < STORE_COUNT; store++)
        for (size_t to = 0; to < 64; to++)
            for (size_t from = 0; from < 64; from += 7)
                for (int i = 0; i < LENGTH(lengths); i++)
                    check_copy(store, to, from, lengths[i]);
}

// Counts around every vector length, at odd addresses too, and in place.
// NOLINTBEGIN(bugprone-macro-parentheses): one argument is a type.
#define CHECK_FOLD(element, operator, Type, expression)                              \
    for (size_t count = 0; count < 140; count++) {                                   \
        size_t at = count % 9, bytes = count * sizeof(Type);                         \
        memset(target, UNTOUCHED, ROOM);                                             \
        memset(expected, UNTOUCHED, ROOM);                                           \
        for (size_t i = 0; i < count; i++) {                                         \
            Type a = (Type)((int)(i * 37 % 251) - 99) / 3, b = (Type)(i * 11 % 127); \
            Type result = (expression);                                              \
            memcpy(target + at + i * sizeof a, &a, sizeof a);                        \
            memcpy(other + i * sizeof b, &b, sizeof b);                              \
            memcpy(expected + at + i * sizeof result, &result, sizeof result);       \
        }                                                                            \
        KERNELS[element][operator](target + at, target + at, other, bytes);          \
        require(memcmp(target, expected, ROOM) == 0, #element " " #operator, count); \
    }
// NOLINTEND(bugprone-macro-parentheses)

static void check_integer_folds(void) {
    CHECK_FOLD(ELEMENT_UINT8, OPERATOR_SUM, uint8_t, (uint8_t)(a + b))
    CHECK_FOLD(ELEMENT_INT16, OPERATOR_MIN, int16_t, LESSER(a, b))
    CHECK_FOLD(ELEMENT_UINT32, OPERATOR_MAX, uint32_t, GREATER(a, b))
    CHECK_FOLD(ELEMENT_INT64, OPERATOR_BXOR, int64_t, a ^ b)
}

static void check_real_folds(void) {
    CHECK_FOLD(ELEMENT_FLOAT, OPERATOR_PROD, float, (a) * (b))
    CHECK_FOLD(ELEMENT_DOUBLE, OPERATOR_SUM, double, a + b)
    CHECK_FOLD(ELEMENT_DOUBLE, OPERATOR_MAX, double, GREATER(a, b))
}

// A machine on which `best` is twice as fast as the others, and where one sample in seven is hit by
// an interrupt. Returns how many chunks went that way.
static int chunks_stored_best(Pace *pace, ReadCosts *reader, Store best, int chunks) {
    enum { BYTES = 32 << 10, TICKS = 3000 };
    int count = 0;
    for (int chunk = 0; chunk < chunks; chunk++) {
        bool is_trial;
        Store store = pace_next(pace, reader, &is_trial);
        uint64_t ticks = (uint64_t)TICKS * (store == best ? 1 : 2) * (chunk % 7 ? 1 : 100);
        if (is_trial) {
            pace->write[store] = cost_update(pace->write[store], ticks, BYTES);
            reader->of[store] = cost_update(reader->of[store], ticks, BYTES);
        }
        count += store == best;
    }
    return count;
}

static void check_pace(void) {
    enum { SETTLING = 2500, SETTLED = 10000 };
    Pace pace = {0};
    ReadCosts reader = {0};
    const Store phases[] = {STORE_STREAMING, STORE_PLAIN, STORE_OWNING, STORE_STREAMING};
    for (int phase = 0; phase < LENGTH(phases); phase++) {
        chunks_stored_best(&pace, &reader, phases[phase], SETTLING);
        int count = chunks_stored_best(&pace, &reader, phases[phase], SETTLED);
        require(count > SETTLED * 98 / 100, "the best way of storing wins", count);
    }
}

int main(void) {
    check_copies();
    check_integer_folds();
    check_real_folds();
    check_pace();
    puts("passed");
    return 0;
}
