#include "shim/comm/states.h"

#include "base/memory.h"
#include "shim/comm/link.h"
#include "shim/job/job.h"

#include <utlist.h>

_Atomic(Communicator *) handle_cache[1 << HANDLE_CACHE_BITS];

/* A communicator that this thread is freeing. */
typedef struct Dying {
    MPI_Comm comm;
    Communicator *state; /* once it is out of its attribute */
    struct Dying *outer;
} Dying;

static _Thread_local Dying *dying;
static int key;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Communicator *spare, *retired;

void state_retire(Communicator *state) {
    Communicator *next;
    pthread_mutex_lock(&lock);
    LL_PREPEND(retired, state);
    LL_FOREACH_SAFE (retired, state, next) {
        if (atomic_load_explicit(&state->busy, memory_order_acquire) ||
            communicator_has_pending(state))
            continue;
        link_close(state);
        LL_DELETE(retired, state);
        LL_PREPEND(spare, state);
    }
    pthread_mutex_unlock(&lock);
}

static Communicator *state_create(void) {
    pthread_mutex_lock(&lock);
    Communicator *state = spare;
    if (state)
        spare = state->next;
    pthread_mutex_unlock(&lock);
    if (!state) {
        state = allocate(1, sizeof *state);
        atomic_init(&state->handle, MPI_COMM_NULL);
    }
    size_t kept = offsetof(Communicator, untouched);
    memset((char *)state + kept, 0, sizeof *state - kept);
    return state;
}

static Dying *find_dying(MPI_Comm comm) {
    Dying *entry = dying;
    while (entry && entry->comm != comm)
        entry = entry->outer;
    return entry;
}

/* Where a copy inherits the program's attributes, its state must be older than they are. */
static int inherit(MPI_Comm comm, int unused_key, void *extra, void *value, void *copy,
                   int *copies) {
    (void)comm, (void)unused_key, (void)extra;
    const Communicator *parent = value;
    *copies = parent->has_attributes;
    if (*copies) {
        Communicator *state = state_create();
        state->has_attributes = true;
        *(Communicator **)copy = state;
    }
    return MPI_SUCCESS;
}

static int forget(MPI_Comm comm, int unused_key, void *value, void *extra) {
    (void)unused_key, (void)extra;
    Communicator *state = value;
    atomic_store_explicit(&state->handle, MPI_COMM_NULL, memory_order_release);
    Dying *entry = find_dying(comm);
    if (entry)
        entry->state = state;
    else if (job.running || comm == MPI_COMM_WORLD)
        state_retire(state);
    return MPI_SUCCESS;
}

Communicator *state_find(MPI_Comm comm) {
    Communicator *state = state_cached(comm);
    if (state || !job.running || comm == MPI_COMM_NULL || comm == (MPI_Comm)0)
        return state;
    Dying *entry = find_dying(comm);
    if (entry && entry->state)
        return entry->state;
    int size, inter, found;
    if (PMPI_Comm_size(comm, &size) != MPI_SUCCESS)
        return NULL;
    PMPI_Comm_test_inter(comm, &inter);
    if (size == 1 && !inter)
        return NULL;

    PMPI_Comm_get_attr(comm, key, &state, &found);
    if (!found)
        state = state_create();
    state->inter = inter;
    state->size = size;
    PMPI_Comm_rank(comm, &state->rank);
    if (!found) {
        if (entry)
            return entry->state = state;
        library.Comm_set_attr(comm, key, state);
    }
    atomic_store_explicit(&state->handle, comm, memory_order_release);
    atomic_store_explicit(handle_slot(comm), state, memory_order_release);
    return state;
}

Communicator *state_create_private(const Communicator *model, MPI_Comm comm) {
    Communicator *state = state_create();
    state->rank = model->rank;
    state->size = model->size;
    state->is_private = true;
    link_open(state, comm, false);
    return state;
}

void state_precede_attribute(MPI_Comm comm) {
    Communicator *state = state_find(comm);
    if (state)
        state->has_attributes = true;
}

int state_free_communicator(MPI_Comm *comm, int (*library_free)(MPI_Comm *)) {
    if (!job.running || !comm)
        return library_free(comm);
    Dying entry = {.comm = *comm, .outer = dying};
    dying = &entry;
    int result = library_free(comm);
    dying = entry.outer;
    if (entry.state && result != MPI_SUCCESS)
        library.Comm_set_attr(entry.comm, key, entry.state);
    else if (entry.state)
        state_retire(entry.state);
    return result;
}

void states_start(void) {
    PMPI_Comm_create_keyval(inherit, forget, &key, NULL);
    Communicator *world = state_find(MPI_COMM_WORLD);
    if (!world)
        return;
    link_survey(world, MPI_COMM_WORLD);
    if (world->local.team->always_native == ALL_COLLECTIVES && !world->local.team->raced &&
        !job_has_rules_for(FORM_NONBLOCKING) && !job_has_rules_for(FORM_PERSISTENT))
        return;
    link_open(world, job.comm, true);
    job.links_eagerly = !job.obstacles;
}

void states_stop(void) {
    job.links_eagerly = false;
    for (int slot = 0; slot < LENGTH(handle_cache); slot++)
        atomic_store_explicit(&handle_cache[slot], NULL, memory_order_relaxed);
    if (job.ranks > 1)
        PMPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    PMPI_Comm_free_keyval(&key);
}
