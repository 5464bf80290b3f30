/* The shim's state for one of the program's communicators. It lives in an attribute, and is used by
 * one thread at a time, as MPI requires. */
#pragma once

#include "shim/call/neighborhood.h"
#include "shim/comm/history.h"
#include "shim/comm/tags.h"
#include "shim/comm/team.h"
#include "shim/shm/channel.h"

/* One group of a communicator; an intercommunicator has two. */
typedef struct {
    Team *team;         /* NULL if some member is outside the world */
    unsigned obstacles; /* that hold for every call */
    int *tag_bases;     /* by rank, once linked */
    int *backlogs;      /* by rank: bytes sent that it may not have asked for yet */
} Side;

typedef struct Communicator {
    /* MPI_COMM_NULL unless the handle cache may answer with this state. */
    _Atomic(MPI_Comm) handle;
    unsigned untouched;  /* the collectives that go straight to the library */
    unsigned only_timed; /* those that would, but for the report, and need no reason there */
    /* The longest message of each that may take the short way, and this rank's part in its folds.
     */
    uint16_t short_bytes[COLLECTIVE_COUNT];
    const Role *short_role;
    History *history; /* NULL if its calls are not raced */
    unsigned counted; /* the collectives that the short way counts in it */
    /* The newest of the calls that are in the background: see queue.h. */
    _Atomic(struct Pending *) last_pending;
    atomic_bool busy; /* a call is using it, so it outlasts its communicator */
    bool surveyed;    /* its sides have been looked for */
    bool linked;      /* see link.h */
    bool inter;
    bool joint; /* both groups share one channel, the group that is lower in the world first */
    bool reduces_natively; /* as it did before it was linked, so that the bits stay the same */
    bool starts_natively;  /* likewise, all its nonblocking calls */
    bool starts_briefly;   /* the short way serves its nonblocking calls too */
    bool is_private;       /* to one persistent request */
    bool has_attributes;   /* of the program's */
    int rank, size;
    unsigned meetings;      /* calls in which all ranks met, while it lacked shared memory */
    unsigned guarded_calls; /* see detour.h */
    uint64_t call_id;       /* for the report, the same on all ranks; 0 before its first call */
    TagRange tags;          /* this rank's own */
    Side local, remote;
    Channel *channel;           /* to the members on this node, or NULL */
    Neighborhood *neighborhood; /* NULL until a call needs it */
    struct Communicator *next;
} Communicator;

static inline void communicator_set_busy(Communicator *state, bool busy) {
    atomic_store_explicit(&state->busy, busy, memory_order_release);
}

static inline bool communicator_has_pending(const Communicator *state) {
    return atomic_load_explicit(&state->last_pending, memory_order_acquire) != NULL;
}

/* On one node the channel numbers the calls, and the short way would miss this count. */
static inline void communicator_count_guarded(Communicator *state, Collective collective) {
    state->guarded_calls += state->history && state->local.team->topology.nodes > 1 &&
                            collective_in(collective, LENIENT & state->history->changed);
}

/* Whether an intercommunicator's own group is the one that starts lower in the world. */
static inline bool communicator_is_lower(const Communicator *state) {
    return state->local.team->members[0] < state->remote.team->members[0];
}

/* Turns a peer of the channel into a rank, and returns its side. */
static inline const Side *communicator_locate_peer(const Communicator *state, int *peer) {
    if (!state->joint) {
        const Topology *topology = &state->local.team->topology;
        *peer = topology->members[topology->first[topology->node_of[state->rank]] + *peer];
        return &state->local;
    }
    bool is_lower = communicator_is_lower(state);
    const Side *first = is_lower ? &state->local : &state->remote;
    if (*peer < first->team->size)
        return first;
    *peer -= first->team->size;
    return is_lower ? &state->remote : &state->local;
}
