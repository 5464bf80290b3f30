#include "shim/job/hook.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>

static _Atomic(Poll *) hooked;

#if HOOK_IS_ASYNC
_Thread_local bool hook_is_inside;

static int poll_async(MPIX_Async_thing unused) {
    (void)unused;
    Poll *poll = atomic_load_explicit(&hooked, memory_order_relaxed);
    if (!poll)
        return MPIX_ASYNC_DONE;
    hook_is_inside = true;
    int ended = poll();
    hook_is_inside = false;
    return ended ? MPIX_ASYNC_UPDATED : MPIX_ASYNC_NOPROGRESS;
}

bool hook_exists(void) {
    return dlsym(RTLD_DEFAULT, "PMPIX_Async_start") &&
           dlsym(RTLD_DEFAULT, "PMPIX_Request_is_complete");
}

void hook_start(Poll *poll) {
    hooked = poll;
    PMPIX_Async_start(poll_async, NULL, MPIX_STREAM_NULL);
}

void hook_stop(void) {
    hooked = NULL;
}
#else
static void call_opal(const char *name, Poll *poll) {
    int (*function)(Poll *);
    *(void **)&function = dlsym(RTLD_DEFAULT, name);
    function(poll);
}

/* Later releases are untried, and their bindings may take a request for one of their own. */
bool hook_exists(void) {
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION <= 5 && !defined(COLLSHIM_SIMULATED)
    return dlsym(RTLD_DEFAULT, "opal_progress_register") != NULL;
#else
    return false;
#endif
}

void hook_start(Poll *poll) {
    hooked = poll;
    call_opal("opal_progress_register", poll);
}

void hook_stop(void) {
    if (hooked)
        call_opal("opal_progress_unregister", hooked);
}
#endif
