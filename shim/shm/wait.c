#include "shim/shm/wait.h"

#include "base/memory.h"
#include "shim/job.h"

#include <sched.h>
#include <stdatomic.h>

enum {
    SPINS_PER_PROGRESS = 64,
    SPINS_BEFORE_YIELD = 2048, /* some tens of microseconds */
    YIELDS_PER_PROGRESS = 4,
};

bool wait_crowded;

/* Testing a receive that never matches is the one call that makes every library progress. */
static MPI_Request never;
static atomic_flag testing = ATOMIC_FLAG_INIT;

void wait_start(bool crowded) {
    wait_crowded = crowded;
    PMPI_Irecv(NULL, 0, MPI_BYTE, (job.rank + 1) % job.ranks, TAG_NEVER_SENT, job.comm, &never);
}

void wait_stop(void) {
    PMPI_Cancel(&never);
    PMPI_Wait(&never, MPI_STATUS_IGNORE);
}

static void progress(void) {
    if (atomic_flag_test_and_set_explicit(&testing, memory_order_acquire))
        return; /* another thread is doing it */
    int done;
    PMPI_Test(&never, &done, MPI_STATUS_IGNORE);
    atomic_flag_clear_explicit(&testing, memory_order_release);
}

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

OUT_OF_LINE void wait_pause(unsigned *tries) {
    unsigned count = ++*tries;
    bool yields = wait_crowded || count > SPINS_BEFORE_YIELD;
    if (count % (yields ? YIELDS_PER_PROGRESS : SPINS_PER_PROGRESS) == 0)
        progress();
    if (yields)
        sched_yield();
    else
        relax();
}
