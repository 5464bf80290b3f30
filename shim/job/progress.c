#include "shim/job/progress.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/memory.h"
#include "shim/job/job.h"

enum {
    TICKS_PER_TICK_SPENT = 400,
    MOST_TESTS = 8, /* about what a collective of the library's own would bring */
    LONGEST_TEST_TICKS = 1 << 12,
};

Progress progress;

/* Testing a receive that never matches is the one call that makes every library progress. */
static MPI_Request never = MPI_REQUEST_NULL;
static Lock testing;
static uint64_t idle_test_ticks = 128;
static _Atomic uint64_t due = UINT64_MAX;

void progress_start(void) {
    PMPI_Irecv(NULL, 0, MPI_BYTE, (job.rank + 1) % job.ranks, TAG_NEVER_SENT, job.comm, &never);
    due = 0;
}

void progress_stop(void) {
    due = UINT64_MAX;
    PMPI_Cancel(&never);
    library.Wait(&never, MPI_STATUS_IGNORE);
}

static void test(void) {
    int done;
    library.Test(&never, &done, MPI_STATUS_IGNORE);
}

void progress_make(void) {
    if (!lock_try(&testing))
        return; /* another thread is doing it */
    test();
    lock_give(&testing);
}

/* Returns whether the tests took so long that they must have done some work. */
static bool run_tests(uint64_t most, uint64_t start) {
    uint64_t count = 0;
    /* A rank that has work of its own must not give the processor away. */
    if (job.library_yields)
        *job.yield_switch = false;
    do
        test();
    while (++count < most);
    if (job.library_yields)
        *job.yield_switch = true;
    uint64_t end = clock_ticks(), each = (end - start) / count;
    bool worked = each > 8 * idle_test_ticks;
    /* It grows slowly, since one slow test says little about the next. */
    idle_test_ticks =
        LESSER(each + 8, LESSER(idle_test_ticks + idle_test_ticks / 8, LONGEST_TEST_TICKS));
    atomic_store_explicit(&due, worked ? end : end + TICKS_PER_TICK_SPENT * idle_test_ticks,
                          memory_order_relaxed);
    return worked;
}

OUT_OF_LINE void progress_catch_up(bool will_wait) {
    int calls = CALLS_PER_LOOK;
    uint64_t now = clock_ticks(), then = atomic_load_explicit(&due, memory_order_relaxed);
    if (now >= then && lock_try(&testing)) {
        uint64_t intervals = (now - then) / (TICKS_PER_TICK_SPENT * idle_test_ticks);
        /* A wait that yields makes more tests anyway. */
        uint64_t most = will_wait && job.library_yields ? 1 : MOST_TESTS;
        bool worked = run_tests(LESSER(1 + intervals, most), now);
        calls = worked || intervals ? 1 : CALLS_PER_LOOK;
        lock_give(&testing);
    }
    atomic_store_explicit(&progress.countdown, calls, memory_order_relaxed);
}
