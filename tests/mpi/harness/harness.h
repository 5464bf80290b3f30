// What every topic shares. A topic is part of an ordinary MPI program that knows nothing of the
// shim; the script that launches it reads the report. The harness itself calls no collective.
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Defines a topic that `mpi-topics NAME...` runs on every rank.
#define TOPIC(name)                                                \
    static void topic_##name(void);                                \
    __attribute__((constructor)) static void enlist_##name(void) { \
        topic_enlist(#name, topic_##name);                         \
    }                                                              \
    static void topic_##name(void)

// Ends the job with a printf-style message unless the condition holds.
#define CHECK(condition, ...) \
    ((condition) ? (void)0 : harness_fail(__FILE__, __LINE__, __VA_ARGS__))

void topic_enlist(const char *name, void (*run)(void));
__attribute__((format(printf, 3, 4))) _Noreturn void harness_fail(const char *file, int line,
                                                                  const char *format, ...);

// The number in an environment variable, or the fallback.
long harness_setting(const char *name, long fallback);

int comm_rank(MPI_Comm comm);
int comm_size(MPI_Comm comm);
MPI_Comm comm_split(MPI_Comm comm, int color, int key);
// The same members, in an order that the seed picks.
MPI_Comm comm_shuffle(MPI_Comm comm, uint32_t seed);

// Well-mixed bits that any rank can recompute.
static inline uint32_t mix(uint32_t first, uint32_t second) {
    uint32_t bits = first * 0x9E3779B1U + second;
    bits = (bits ^ (bits >> 15)) * 0x85EBCA6BU;
    return bits ^ (bits >> 13);
}

// The next number below the limit from a seeded sequence.
int draw(uint32_t *state, int limit);

// This process's resident memory and open descriptors.
long resident_kilobytes(void);
int descriptor_count(void);
// Checks growth since an earlier resident_kilobytes(), except under a sanitizer, which holds on
// to freed memory.
void check_growth(long before, long most_kilobytes);

// MPICH 4.0's own long reduce crashes in place, unless the root is rank 0.
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
enum { REDUCES_IN_PLACE_ANYWHERE = false };
#else
enum { REDUCES_IN_PLACE_ANYWHERE = true };
#endif

// Under Open MPI 5, only the blocking v- and w-forms are rerouted. The library's own others do not
// pass these tests.
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
enum { VARIES_IN_ALL_FORMS = false };
#else
enum { VARIES_IN_ALL_FORMS = true };
#endif
