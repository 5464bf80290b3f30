/* Follows the requests of nonblocking and persistent collectives, so that the time in MPI_Wait and
 * its like goes to their rows. */
#pragma once

#include "shim/report/tally.h"

#include <stdatomic.h>

typedef struct Followed Followed;

extern __attribute__((visibility("hidden"))) atomic_int requests_followed;

/* Never, unless a report is wanted. */
static inline bool requests_are_followed(void) {
    return atomic_load_explicit(&requests_followed, memory_order_relaxed) != 0;
}

/* A call that began at `start` has given the program a request. */
void requests_follow(Communicator *state, const Call *call, const Outcome *outcome, uint64_t start);

/* These take any request. */
void requests_restart(MPI_Request handle, uint64_t start);
void requests_forget(MPI_Request handle);

/* Around a call that may complete some of the handles. */
typedef struct {
    Followed *first;
    int count;
    uint64_t start, end; /* the second may be 0 */
} Completion;

Completion requests_enter(int count, const MPI_Request *handles);

/* Between the two, for MPI_Waitall. If other requests are among the handles, it waits for the
 * collectives' alone, without completing them, and their time ends there. */
void requests_wait_apart(Completion *completion, int count, const MPI_Request *handles);

void requests_leave(const Completion *completion, const MPI_Request *handles);
