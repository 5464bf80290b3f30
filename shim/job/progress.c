#include "shim/job/progress.h"

#include "base/lock.h"
#include "base/memory.h"
#include "shim/job/job.h"

enum {
    TICKS_PER_TICK_SPENT = 24,
    MOST_TESTS = 8, /* about what a collective of the library's own would bring */
    LONGEST_INTERVAL = 1 << 22,
};

Progress progress = {.due = UINT64_MAX};

/* Testing a receive that never matches is the one call that makes every library progress. */
static MPI_Request never = MPI_REQUEST_NULL;
static Lock testing;
static uint64_t interval = 1 << 12;

void progress_start(void) {
    PMPI_Irecv(NULL, 0, MPI_BYTE, (job.rank + 1) % job.ranks, TAG_NEVER_SENT, job.comm, &never);
    progress.due = 0;
}

void progress_stop(void) {
    progress.due = UINT64_MAX;
    PMPI_Cancel(&never);
    PMPI_Wait(&never, MPI_STATUS_IGNORE);
}

static void test(void) {
    int done;
    PMPI_Test(&never, &done, MPI_STATUS_IGNORE);
}

void progress_make(void) {
    if (!lock_try(&testing))
        return; /* another thread is doing it */
    test();
    lock_give(&testing);
}

OUT_OF_LINE void progress_catch_up(uint64_t now) {
    if (!lock_try(&testing))
        return;
    uint64_t late = now - LESSER(now, atomic_load_explicit(&progress.due, memory_order_relaxed));
    /* Where ranks share processors, each test may give this one away. */
    uint64_t tests = job.oversubscribed ? 1 : LESSER(1 + late / (4 * interval), MOST_TESTS);
    for (uint64_t i = 0; i < tests; i++)
        test();
    uint64_t end = clock_ticks(), wanted = TICKS_PER_TICK_SPENT * (end - now) / tests;
    /* It grows slowly, since one slow test may have done real work or been interrupted. */
    interval = GREATER(LESSER(wanted, LESSER(interval + interval / 4, LONGEST_INTERVAL)), 64);
    atomic_store_explicit(&progress.due, end + interval, memory_order_relaxed);
    lock_give(&testing);
}
