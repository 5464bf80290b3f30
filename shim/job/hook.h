/* A way into the MPI library's progress loop, by which calls advance while the rank is in any MPI
 * function. Open MPI 4 and 5 have one, and MPICH from 5 on. */
#pragma once

#include "policies/collective.h"
#include "shim/job/library.h"

#include <stdbool.h>

/* Returns 0 if the library may take the rank for idle. */
typedef int Poll(void);

bool hook_exists(void);

/* From now until hook_rest, the library calls `poll`, from any thread that is inside it. It is
 * always the same function, and a lock of the caller's keeps these two apart. */
void hook_wake(Poll *poll);
void hook_rest(void);

void hook_stop(void);

/* Whether the shim may give out a request of its own for this collective. Open MPI 5's Fortran
 * bindings write their arrays of counts into the request, past the end of any but the library's. */
static inline bool hook_may_serve(Collective collective) {
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
    return !collective_has(collective, VARIED);
#else
    (void)collective;
    return true;
#endif
}

#if defined(MPICH) && MPICH_NUMVERSION >= 50000000 && !defined(COLLSHIM_SIMULATED)
#define HOOK_IS_ASYNC 1
/* Other libraries of MPICH's family lack these, and run programs that were built with its headers.
 */
#pragma weak PMPIX_Async_start
#pragma weak PMPIX_Request_is_complete

extern _Thread_local bool hook_is_inside;

/* Inside the hook, MPICH allows nothing that would enter its progress loop again. */
static inline bool hook_may_test_any(void) {
    return !hook_is_inside;
}

static inline bool hook_has_ended(MPI_Request request) {
    return PMPIX_Request_is_complete(request);
}
#else
#define HOOK_IS_ASYNC 0

static inline bool hook_may_test_any(void) {
    return true;
}

static inline bool hook_has_ended(MPI_Request request) {
    return request == MPI_REQUEST_NULL;
}
#endif
