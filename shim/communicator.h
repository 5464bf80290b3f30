/* The shim's state for one of the program's communicators. It is made locally at the first
 * collective, lives in an attribute, and is used by one thread at a time, as MPI requires. */
#pragma once

#include "shim/shm/channel.h"
#include "shim/team.h"

#include <stdatomic.h>

/* One group of a communicator; an intercommunicator has two. */
typedef struct {
    Team *team;
    unsigned obstacles; /* that hold for every call */
    int *addresses;     /* by rank, once linked: see wire.h */
    int *backlogs;      /* by rank: bytes sent that it may not have asked for yet */
} Side;

typedef struct Communicator {
    /* MPI_COMM_NULL unless the handle cache may answer with this state. */
    _Atomic(MPI_Comm) handle;
    unsigned untouched; /* the collectives that go straight to the library */
    unsigned shortcut;  /* those that go straight to shared memory */
    bool surveyed;      /* it has its teams, unless some member is outside the world */
    bool linked;        /* see link.h */
    bool inter;
    bool joint; /* both groups share one channel, the group that is lower in the world first */
    int rank, size;
    int calls;   /* before it was linked */
    int address; /* this rank's own, or 0 */
    Side local, remote;
    Channel channel; /* to the members on this node, if it has a mailbox */
    struct Communicator *next_free;
} Communicator;

enum { HANDLE_CACHE_BITS = 10 };

extern __attribute__((
    visibility("hidden"))) _Atomic(Communicator *) handle_cache[1 << HANDLE_CACHE_BITS];

static inline _Atomic(Communicator *) *handle_slot(MPI_Comm comm) {
    return &handle_cache[HANDLE_HASH(comm, HANDLE_CACHE_BITS)];
}

/* A slot may hold another thread's communicator, even a freed one. That is safe because states are
 * reused but never returned to malloc. */
static inline Communicator *communicator_cached(MPI_Comm comm) {
    Communicator *state = atomic_load_explicit(handle_slot(comm), memory_order_acquire);
    bool hit = state && atomic_load_explicit(&state->handle, memory_order_acquire) == comm;
    return hit && comm != MPI_COMM_NULL ? state : NULL;
}

/* Whether an intercommunicator's own group is the one that starts lower in the world. */
static inline bool communicator_is_lower(const Communicator *state) {
    return state->local.team->members[0] < state->remote.team->members[0];
}

/* NULL where the shim keeps no state: for a null communicator, one of a single rank, and outside
 * MPI_Init and MPI_Finalize. */
Communicator *communicator_find(MPI_Comm comm);

/* Finds out, locally, who the members are. */
void communicator_survey(Communicator *state, MPI_Comm comm);

/* Calls the library's MPI_Comm_free or the like, and keeps the state until that returns, for the
 * collectives in the program's delete callbacks. */
int communicator_free(MPI_Comm *comm, int (*library_free)(MPI_Comm *));

void communicators_start(void);
void communicators_stop(void);
