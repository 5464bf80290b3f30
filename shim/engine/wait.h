/* The one place where the shim waits. */
#pragma once

#include "shim/comm/communicator.h"
#include "shim/job/job.h"
#include "shim/job/progress.h"

/* Starts zeroed. */
typedef struct {
    unsigned pauses;
    double since, waited; /* seconds */
    double attended;      /* how long it had waited when it last said to attend */
} Waiter;

/* Spins briefly or gives the processor up, and keeps the library moving unless the operation does
 * that itself. Now and then it returns true: the caller should attend to its stalled operation. */
bool waiter_pause_long(Waiter *waiter, bool drives_library);

/* A pause instruction takes half as long as a cache line from a near core, so the first few looks
 * only keep the processor from running ahead with more of them. */
static inline bool waiter_pause(Waiter *waiter, bool drives_library) {
    enum { EAGER_LOOKS = 8 };
    if (UNLIKELY(++waiter->pauses >= EAGER_LOOKS || job.oversubscribed))
        return waiter_pause_long(waiter, drives_library);
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#endif
    return false;
}

/* For one that waits in the background: looks at the clock, and says whether to attend. */
bool waiter_is_due(Waiter *waiter);

/* Whether a multiple of `period` seconds has passed since the last time to attend. */
static inline bool waiter_has_passed(const Waiter *waiter, double period) {
    return (long)(waiter->waited / period) > (long)(waiter->attended / period);
}

/* Attends to an operation on the communicator's channel: see stall.h. Returns a Fault or 0. */
unsigned waiter_attend_channel(const Waiter *waiter, Communicator *state);

/* Evaluates `advance` until it is true. The other two may use `waiter`. */
#define WAIT_UNTIL(advance, drives_library, attend)                  \
    for (Waiter waiter = {0};;) {                                    \
        bool is_over = (advance);                                    \
        if (!waiter.pauses)                                          \
            progress_if_due(!is_over, !is_over && (drives_library)); \
        if (is_over)                                                 \
            break;                                                   \
        if (waiter_pause(&waiter, drives_library))                   \
            (attend);                                                \
    }
