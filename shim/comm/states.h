/* Finding a communicator's state, and keeping it for as long as anything may use it. */
#pragma once

#include "shim/comm/communicator.h"

enum { HANDLE_CACHE_BITS = 10 };

extern __attribute__((
    visibility("hidden"))) _Atomic(Communicator *) handle_cache[1 << HANDLE_CACHE_BITS];

static inline _Atomic(Communicator *) *handle_slot(MPI_Comm comm) {
    return &handle_cache[HANDLE_HASH(comm, HANDLE_CACHE_BITS)];
}

/* A slot may hold another thread's communicator, even a freed one. That is safe because states are
 * reused but never returned to malloc. */
static inline Communicator *state_cached(MPI_Comm comm) {
    Communicator *state = atomic_load_explicit(handle_slot(comm), memory_order_acquire);
    bool hit = state && atomic_load_explicit(&state->handle, memory_order_acquire) == comm;
    return hit && comm != MPI_COMM_NULL ? state : NULL;
}

/* NULL where the shim keeps no state: for a null communicator, one of a single rank, and outside
 * MPI_Init and MPI_Finalize. */
Communicator *state_find(MPI_Comm comm);

/* Collective: another state for the same members, with tags and a mailbox of its own. */
Communicator *state_create_private(const Communicator *model, MPI_Comm comm);

/* A call may still be using it, in another thread or in the background. It is then cleared up when
 * a later state is retired. */
void state_retire(Communicator *state);

/* Before the program sets an attribute, whose delete callback may call collectives. Attributes go
 * newest first, so the state then outlasts the callback whenever the library calls it. */
void state_precede_attribute(MPI_Comm comm);

/* Calls the library's MPI_Comm_free or the like, and keeps the state until that returns. */
int state_free_communicator(MPI_Comm *comm, int (*library_free)(MPI_Comm *));

void states_start(void);
void states_stop(void);
