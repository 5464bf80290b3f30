#include "shim/engine/wait.h"

#include "base/clock.h"
#include "base/memory.h"
#include "shim/engine/watchdog.h"
#include "shim/job/job.h"
#include "shim/shm/stall.h"
#include "shim/shm/task.h"

#include <sched.h>

enum { SPINS_PER_PROGRESS = 64, YIELDS_PER_PROGRESS = 4 };

static const double ATTEND_SECONDS = 50e-6;
/* A yield hands another busy process a whole time slice, so a rank with a processor of its own
 * spins for longer than one lasts, as the libraries do. */
static const double SPIN_SECONDS = 20e-3;
/* Under a quota, a rank that spins or yields uses up the time of the one that it waits for. */
static const double QUOTA_SPIN_SECONDS = 50e-6;
static const double LISTEN_SECONDS = 0.05, OVERFLOW_SECONDS = 0.25;

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

bool waiter_is_due(Waiter *waiter) {
    double now = clock_seconds();
    if (waiter->since == 0)
        waiter->since = now;
    if (now - waiter->since < waiter->waited + ATTEND_SECONDS)
        return false;
    waiter->attended = waiter->waited;
    waiter->waited = now - waiter->since;
    if (waiter_has_passed(waiter, LISTEN_SECONDS))
        watchdog_listen();
    return true;
}

OUT_OF_LINE bool waiter_pause_long(Waiter *waiter, bool drives_library) {
    bool yields = job.oversubscribed || waiter->waited > SPIN_SECONDS;
    bool looks_up = waiter->pauses % (yields ? YIELDS_PER_PROGRESS : SPINS_PER_PROGRESS) == 0;
    if (looks_up && !drives_library)
        progress_make();
    if (job.has_quota && waiter->waited > QUOTA_SPIN_SECONDS)
        nanosleep(&(struct timespec){.tv_nsec = (long)(LESSER(waiter->waited / 4, 1e-3) * 1e9)},
                  NULL);
    else if (yields && !((drives_library || looks_up) && job.library_yields))
        sched_yield();
    else if (!drives_library)
        relax();
    return looks_up && waiter_is_due(waiter);
}

OUT_OF_LINE unsigned waiter_attend_channel(const Waiter *waiter, Communicator *state) {
    Channel *channel = state->channel;
    Collective collective = channel->signature % ONLY(SIGNATURE_COLLECTIVE_BITS);
    if (waiter_has_passed(waiter, OVERFLOW_SECONDS)) {
        channel->send_overflow = wire_send_overflow;
        channel->context = state;
        channel_allow_overflow(channel);
    }
    switch (stall_examine(channel)) {
    case STALL_ORDINARY:
        return 0;
    case STALL_OVERFLOW:
        wire_fetch_overflow(state, channel->awaited.peer);
        return 0;
    case STALL_LENGTHS:
        /* A stage inside a node is one of many, and the ranks could not find back in step. */
        if (state->local.team->topology.nodes == 1)
            return FAULT_TRUNCATED | FAULT_ABANDONED;
        break;
    case STALL_RETRY:
        watchdog_fail_retry(collective);
    case STALL_MISMATCH:
        break;
    }
    int peer = channel->awaited.peer;
    const Side *side = communicator_locate_peer(state, &peer);
    watchdog_fail(collective, side->team->members[peer]);
}
