/* Operations in the background. Those of a communicator run one after the other, in the order in
 * which they were started, and advance whenever the MPI library makes progress. A blocking call
 * comes after them all. */
#pragma once

#include "shim/engine/operation.h"
#include "shim/job/hook.h"

enum { GATES = 2 };

typedef struct Pending {
    Operation operation; /* its owner sets the first four fields */
    /* Called before the operation is left to the background, and once it has ended there. Neither
     * may wait. Either may be NULL. */
    void (*on_leaving)(struct Pending *pending);
    void (*on_end)(struct Pending *pending);
    MPI_Request *gates; /* NULL, or GATES requests that must end before it begins */

    bool has_begun;
    Waiter waiter;
    struct Pending *follower;    /* on its communicator */
    struct Pending *prev, *next; /* among those that are first on theirs */
} Pending;

/* Never waits. Returns true if the operation has ended at once, and then calls neither function. */
bool queue_add(Pending *pending);

/* Where the hook may not probe, a reader in the background could not fetch a note that overflows.
 */
static inline void queue_forbid_overflow(Channel *channel) {
    if (HOOK_IS_ASYNC)
        channel->overflow_credit = 0;
}

/* Waits until the communicator has none. */
void queue_drain(const Communicator *state);
