#include "shim/engine/queue.h"

#include "base/lock.h"
#include "shim/job/hook.h"

#include <utlist.h>

enum { POLLS_PER_LOOK = 256 };

/* It also keeps the hook out while an operation is itself inside the library. */
static Lock lock;
/* Threads that wait for it. One that polls would take it again and again, and they would starve. */
static atomic_int adders;
static Pending *firsts;

static bool has_ended(MPI_Request *request) {
    int done = *request == MPI_REQUEST_NULL;
    if (!done && (hook_may_test_any() || hook_has_ended(*request)))
        job_require(library.Test(request, &done, MPI_STATUS_IGNORE));
    return done;
}

static bool begin(Pending *pending) {
    for (int i = 0; pending->gates && i < GATES; i++)
        if (!has_ended(&pending->gates[i]))
            return false;
    Operation *operation = &pending->operation;
    pending->waiter = (Waiter){0};
    if (operation->state->channel)
        queue_forbid_overflow(operation->state->channel);
    operation_start(operation, operation->operands.root);
    return pending->has_begun = true;
}

static bool advance(Pending *pending) {
    bool is_over = (pending->has_begun || begin(pending)) && operation_advance(&pending->operation);
    if (!is_over && pending->has_begun && ++pending->waiter.pauses % POLLS_PER_LOOK == 0 &&
        !HOOK_IS_ASYNC && waiter_is_due(&pending->waiter))
        operation_attend(&pending->operation, &pending->waiter);
    return is_over;
}

/* Returns how many of the communicator's operations have ended, and 1 more if the library has
 * already had a chance to yield. */
static int advance_all(Pending *first) {
    Communicator *state = first->operation.state;
    int ended = 0;
    while (first && advance(first)) {
        Pending *follower = first->follower;
        if (follower)
            DL_REPLACE_ELEM(firsts, first, follower);
        else
            DL_DELETE(firsts, first);
        if (first->on_end)
            first->on_end(first);
        first = follower;
        ended++;
    }
    if (!first)
        atomic_store_explicit(&state->last_pending, NULL, memory_order_release);
    return ended + (first && first->has_begun && job.library_yields &&
                    operation_drives_library(&first->operation));
}

static int poll(void) {
    if (atomic_load_explicit(&adders, memory_order_relaxed) || !lock_try(&lock))
        return 0;
    int ended = 0;
    Pending *first, *next;
    DL_FOREACH_SAFE (firsts, first, next)
        ended += advance_all(first);
    if (!firsts)
        hook_rest();
    lock_give(&lock);
    return ended;
}

bool queue_add(Pending *pending) {
    Communicator *state = pending->operation.state;
    pending->follower = NULL;
    pending->has_begun = false;
    if (UNLIKELY(!lock_try(&lock))) {
        adders++;
        lock_take(&lock);
        adders--;
    }
    Pending *last = atomic_load_explicit(&state->last_pending, memory_order_relaxed);
    bool is_over = !last && advance(pending);
    if (!is_over) {
        if (pending->on_leaving)
            pending->on_leaving(pending);
        if (last)
            last->follower = pending;
        else
            DL_APPEND(firsts, pending);
        atomic_store_explicit(&state->last_pending, pending, memory_order_relaxed);
        if (job.has_hook)
            hook_wake(poll);
    }
    lock_give(&lock);
    if (is_over)
        progress_if_due(false, false);
    return is_over;
}

OUT_OF_LINE void queue_drain(const Communicator *state) {
    WAIT_UNTIL((poll(), !communicator_has_pending(state)), false, (void)0)
}
