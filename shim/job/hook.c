#include "shim/job/hook.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>

/* NULL while it rests. */
static _Atomic(Poll *) awake;
static atomic_bool is_installed;

void hook_rest(void) {
    atomic_store_explicit(&awake, NULL, memory_order_relaxed);
}

#if HOOK_IS_ASYNC
_Thread_local bool hook_is_inside;

/* MPI_Finalize waits for it to be done, so it stays only while it has work. */
static int poll_async(MPIX_Async_thing unused) {
    (void)unused;
    Poll *poll = awake;
    hook_is_inside = true;
    if (poll)
        poll();
    hook_is_inside = false;
    if (awake)
        return MPIX_ASYNC_NOPROGRESS;
    is_installed = false;
    return awake && !atomic_exchange(&is_installed, true) ? MPIX_ASYNC_NOPROGRESS : MPIX_ASYNC_DONE;
}

bool hook_exists(void) {
    return dlsym(RTLD_DEFAULT, "PMPIX_Async_start") &&
           dlsym(RTLD_DEFAULT, "PMPIX_Request_is_complete");
}

void hook_wake(Poll *poll) {
    awake = poll;
    if (!atomic_exchange(&is_installed, true))
        PMPIX_Async_start(poll_async, NULL, MPIX_STREAM_NULL);
}

void hook_stop(void) {
}
#else
static int poll_opal(void) {
    Poll *poll = atomic_load_explicit(&awake, memory_order_relaxed);
    return poll ? poll() : 0;
}

static void call_opal(const char *name) {
    int (*function)(Poll *);
    *(void **)&function = dlsym(RTLD_DEFAULT, name);
    function(poll_opal);
}

/* Later releases are untried, and their bindings may take a request for one of their own. */
bool hook_exists(void) {
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION <= 5 && !defined(COLLSHIM_SIMULATED)
    return dlsym(RTLD_DEFAULT, "opal_progress_register") != NULL;
#else
    return false;
#endif
}

void hook_wake(Poll *poll) {
    atomic_store_explicit(&awake, poll, memory_order_relaxed);
    if (!is_installed) {
        is_installed = true;
        call_opal("opal_progress_register");
    }
}

void hook_stop(void) {
    if (is_installed)
        call_opal("opal_progress_unregister");
}
#endif
