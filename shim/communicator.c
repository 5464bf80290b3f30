#include "shim/communicator.h"

#include "base/memory.h"
#include "shim/job.h"
#include "shim/link.h"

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
static Communicator *free_states;

static Communicator *state_allocate(void) {
    pthread_mutex_lock(&lock);
    Communicator *state = free_states;
    if (state)
        free_states = state->next_free;
    pthread_mutex_unlock(&lock);
    if (!state) {
        state = allocate(1, sizeof *state);
        atomic_init(&state->handle, MPI_COMM_NULL);
    }
    return state;
}

static void state_free(Communicator *state) {
    link_close(state);
    team_release(state->local.team);
    team_release(state->remote.team);
    pthread_mutex_lock(&lock);
    state->next_free = free_states;
    free_states = state;
    pthread_mutex_unlock(&lock);
}

static Side side_create(MPI_Comm comm, int (*get_group)(MPI_Comm, MPI_Group *)) {
    MPI_Group group;
    get_group(comm, &group);
    Side side = {.team = team_acquire(group)};
    PMPI_Group_free(&group);
    if (side.team && side.team->topology.nodes > 1)
        side.obstacles = ONLY(OBSTACLE_SEVERAL_NODES);
    return side;
}

void communicator_survey(Communicator *state, MPI_Comm comm) {
    bool inter = state->inter;
    state->surveyed = true;
    state->local = side_create(comm, PMPI_Comm_group);
    if (inter)
        state->remote = side_create(comm, PMPI_Comm_remote_group);
    Team *local = state->local.team, *remote = state->remote.team;
    if (!local || (inter && !remote)) {
        team_release(local);
        team_release(remote);
        state->local = state->remote = (Side){0};
        state->untouched = ALL_COLLECTIVES;
    } else {
        state->untouched = inter ? ~ONLY(BCAST) | (local->always_native & remote->always_native)
                                 : local->always_native;
    }
    if (job.options.report)
        state->untouched = 0;
}

static Communicator *state_create(MPI_Comm comm, bool inter, int size) {
    Communicator *state = state_allocate();
    state->surveyed = state->linked = false;
    state->untouched = state->shortcut = 0;
    state->inter = inter;
    state->size = size;
    state->calls = 0;
    state->local = state->remote = (Side){0};
    PMPI_Comm_rank(comm, &state->rank);
    /* Under the built-in rules, the first calls are native whoever the members are. */
    if (inter || job.named.count || comm == MPI_COMM_WORLD)
        communicator_survey(state, comm);
    return state;
}

static Dying *find_dying(MPI_Comm comm) {
    Dying *entry = dying;
    while (entry && entry->comm != comm)
        entry = entry->outer;
    return entry;
}

static int forget(MPI_Comm comm, int unused_key, void *value, void *extra) {
    (void)unused_key, (void)extra;
    Communicator *state = value;
    atomic_store_explicit(&state->handle, MPI_COMM_NULL, memory_order_release);
    Dying *entry = find_dying(comm);
    if (entry)
        entry->state = state;
    else if (job.running)
        state_free(state);
    return MPI_SUCCESS;
}

Communicator *communicator_find(MPI_Comm comm) {
    if (!job.running || comm == MPI_COMM_NULL || comm == (MPI_Comm)0)
        return NULL;
    Dying *entry = find_dying(comm);
    if (entry && entry->state)
        return entry->state;
    int size, inter, found;
    if (PMPI_Comm_size(comm, &size) != MPI_SUCCESS)
        return NULL;
    PMPI_Comm_test_inter(comm, &inter);
    if (size == 1 && !inter)
        return NULL;

    Communicator *state;
    PMPI_Comm_get_attr(comm, key, &state, &found);
    if (!found) {
        state = state_create(comm, inter, size);
        if (entry)
            return entry->state = state;
        PMPI_Comm_set_attr(comm, key, state);
    }
    atomic_store_explicit(&state->handle, comm, memory_order_release);
    atomic_store_explicit(handle_slot(comm), state, memory_order_release);
    return state;
}

int communicator_free(MPI_Comm *comm, int (*library_free)(MPI_Comm *)) {
    if (!job.running || !comm)
        return library_free(comm);
    Dying entry = {.comm = *comm, .outer = dying};
    dying = &entry;
    int result = library_free(comm);
    dying = entry.outer;
    if (entry.state && result != MPI_SUCCESS)
        PMPI_Comm_set_attr(entry.comm, key, entry.state);
    else if (entry.state)
        state_free(entry.state);
    return result;
}

void communicators_start(void) {
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, NULL);
    Communicator *world = communicator_find(MPI_COMM_WORLD);
    const Team *team = world ? world->local.team : NULL;
    if (team && team->always_native != ALL_COLLECTIVES)
        link_open(world, job.comm);
}

void communicators_stop(void) {
    for (int slot = 0; slot < LENGTH(handle_cache); slot++)
        atomic_store_explicit(&handle_cache[slot], NULL, memory_order_relaxed);
    if (job.ranks > 1)
        PMPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    PMPI_Comm_free_keyval(&key);
}
