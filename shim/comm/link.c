#include "shim/comm/link.h"

#include "base/memory.h"
#include "shim/job/job.h"
#include "shim/job/segment.h"

static Side side_of(Team *team) {
    Side side = {.team = team, .obstacles = job.obstacles};
    if (!team)
        side.obstacles |= ONLY(OBSTACLE_OUTSIDERS);
    else if (team->topology.nodes > 1)
        side.obstacles |= ONLY(OBSTACLE_SEVERAL_NODES);
    return side;
}

/* The collectives of one size whose first rule is `native`, so that no strategy has given way. */
static unsigned find_plainly_native(const Team *team) {
    unsigned collectives = 0;
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        if (team->menu.choices[collective]->strategy == STRATEGY_NATIVE)
            collectives |= ONLY(collective);
    return collectives & COLLECTIVES_WITH(0, VARIED | NEIGHBORS);
}

void link_find_ways(Communicator *state) {
    const Team *local = state->local.team, *remote = state->remote.team;
    bool watched = job.options.report || job.options.verify;
    unsigned native = local ? local->always_native : ALL_COLLECTIVES;
    if (local && !state->inter)
        native &= ~local->raced;
    if (remote)
        native = (native & remote->always_native) | (ALL_COLLECTIVES & ~ONLY(BCAST));
    state->untouched = watched ? 0 : native;
    bool may_only_time = job.options.report && !job.options.verify && local && !state->inter;
    state->only_timed = may_only_time ? native & find_plainly_native(local) : 0;
    bool is_clear = local && state->channel && !state->inter && !state->local.obstacles &&
                    !job.options.verify && !state->channel->skipped_call;
    memset(state->short_bytes, 0, sizeof state->short_bytes);
    if (!is_clear)
        return;
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        uint64_t unchanged = history_unchanged_bytes(state->history, collective);
        state->short_bytes[collective] = LESSER(local->short_bytes[collective], unchanged);
        if (state->history && !local->menu.choices[collective]->named)
            state->counted |= ONLY(collective);
    }
    state->starts_briefly =
        job.has_hook && !state->starts_natively &&
        !job_has_rules_for(state->is_private ? FORM_PERSISTENT : FORM_NONBLOCKING);
    state->short_role = job.options.reproducible ? &local->by_rank.flat : &local->by_location.flat;
    if (state->reduces_natively)
        state->short_bytes[REDUCE] = state->short_bytes[SCAN] = state->short_bytes[EXSCAN] = 0;
}

static Team *team_of(MPI_Comm comm, int (*get_group)(MPI_Comm, MPI_Group *)) {
    MPI_Group group;
    get_group(comm, &group);
    Team *team = team_acquire_group(group);
    PMPI_Group_free(&group);
    return team;
}

void link_survey(Communicator *state, MPI_Comm comm) {
    Team *local = team_of(comm, PMPI_Comm_group);
    Team *remote = state->inter ? team_of(comm, PMPI_Comm_remote_group) : NULL;
    if (!local || (state->inter && !remote)) {
        team_release(local);
        team_release(remote);
        local = remote = NULL;
    }
    state->local = side_of(local);
    state->remote = side_of(remote);
    state->surveyed = true;
    link_find_ways(state);
}

static bool has_neighbours(const Topology *topology, int rank) {
    return topology_node_size(topology, topology->node_of[rank]) > 1;
}

static void read_side(Side *side, const Introduction *members, int size) {
    Team *team = side->team;
    if (!team) {
        int *world_ranks = allocate(size, sizeof *world_ranks);
        for (int rank = 0; rank < size; rank++)
            world_ranks[rank] = members[rank].world_rank;
        team = team_acquire(world_ranks, size);
    }
    free(side->tag_bases);
    *side = side_of(team);
    side->tag_bases = allocate(2 * (size_t)size, sizeof(int));
    side->backlogs = side->tag_bases + size;
    for (int rank = 0; rank < size; rank++) {
        side->tag_bases[rank] = members[rank].tags.base;
        if (!members[rank].tags.base)
            side->obstacles |= ONLY(OBSTACLE_NO_TAGS);
        if (!members[rank].ticket.line && has_neighbours(&team->topology, rank))
            side->obstacles |= ONLY(OBSTACLE_NO_SHARED_MEMORY);
    }
}

/* `all` has room for `most` of the own group, and then as many of the other. An allgather brings
 * the other group's only; so each group then sends back what it got. */
static void introduce_across(MPI_Comm comm, const Introduction *own, Introduction *all, int most) {
    int words = most * (int)(sizeof *own / sizeof(int));
    library.Allgather(own, sizeof *own, MPI_BYTE, all + most, sizeof *own, MPI_BYTE, comm);
    library.Allreduce(all + most, all, words, MPI_INT, MPI_BOR, comm);
}

/* The root's own group knows no size, so it can follow only if every size takes shared memory. */
static bool could_be_joint(const Communicator *state) {
    const Team *local = state->local.team, *remote = state->remote.team;
    return state->inter && !job.options.verify &&
           !(state->local.obstacles | state->remote.obstacles) &&
           local->topology.node->id == remote->topology.node->id &&
           collective_in(BCAST, local->always_shm & remote->always_shm);
}

/* NULL if one of them has no mailbox. */
static Channel *connect(const Introduction *all, const int *chosen, int size, int own) {
    Ticket *tickets = allocate(size, sizeof *tickets);
    int rank = 0;
    bool complete = true;
    for (int i = 0; i < size; i++) {
        tickets[i] = all[chosen[i]].ticket;
        complete &= tickets[i].line != 0;
        rank = chosen[i] == own ? i : rank;
    }
    Channel *channel = complete ? arena_connect(&arena, tickets, size, rank) : NULL;
    free(tickets);
    return channel;
}

static Channel *connect_both_groups(const Communicator *state, const Introduction *all, int most) {
    int remote = state->remote.team->size, size = state->size + remote;
    int *chosen = allocate(size, sizeof *chosen), first = communicator_is_lower(state) ? 0 : remote;
    for (int i = 0; i < size; i++)
        chosen[(first + i) % size] = i < state->size ? i : most + i - state->size;
    Channel *channel = connect(all, chosen, size, state->rank);
    free(chosen);
    return channel;
}

static Channel *connect_neighbours(const Communicator *state, const Introduction *all) {
    const Topology *topology = &state->local.team->topology;
    int node = topology->node_of[state->rank];
    if (!has_neighbours(topology, state->rank) ||
        (state->local.obstacles & (ONLY(OBSTACLE_NO_SHARED_MEMORY) | ONLY(OBSTACLE_NO_TAGS))))
        return NULL;
    return connect(all, topology->members + topology->first[node],
                   topology_node_size(topology, node), state->rank);
}

static bool needs_history(const Communicator *state) {
    return job.races && !state->inter && !state->is_private && !state->history;
}

static History *find_history(const Communicator *state, const Introduction *all,
                             History *offered[HISTORY_OFFERS]) {
    HistoryOffer common = all[0].histories;
    for (int rank = 1; rank < state->size; rank++)
        history_narrow(&common, &all[rank].histories);
    return history_accept(&common, offered, state->local.team->members, state->size);
}

void link_prepare(Linking *linking, const Communicator *state, bool in_use) {
    assert(!state || !state->channel);
    Introduction *own = memset(&linking->own, 0, sizeof *own);
    own->tags = state && state->tags.base ? state->tags : tags_take();
    own->world_rank = job.rank;
    own->ticket = arena_take(&arena, in_use || job.named.count ? MAX_MAILBOXES : WANTED_MAILBOXES);
    memset(linking->offered, 0, sizeof linking->offered);
    if (state ? needs_history(state) : job.races)
        own->histories = history_offer(linking->offered);
}

/* An intercommunicator's other group follows in `all` from `most` on, and has been read. */
static void finish(Linking *linking, Communicator *state, const Introduction *all, int most) {
    read_side(&state->local, all, state->size);
    if (needs_history(state))
        state->history = find_history(state, all, linking->offered);
    unsigned untagged = (state->local.obstacles | state->remote.obstacles) & ONLY(OBSTACLE_NO_TAGS);
    state->local.obstacles |= untagged;
    state->remote.obstacles |= untagged;
    state->tags = linking->own.tags;
    for (int rank = 0; rank < state->size; rank++)
        state->tags.calls = GREATER(state->tags.calls, all[rank].tags.calls);

    state->channel = could_be_joint(state) ? connect_both_groups(state, all, most) : NULL;
    state->joint = state->channel != NULL;
    if (!state->channel)
        state->channel = connect_neighbours(state, all);
    if (!state->channel)
        arena_cancel(&arena, linking->own.ticket);
    state->surveyed = state->linked = true;
    link_find_ways(state);
}

void link_finish(Linking *linking, Communicator *state, const Introduction *all) {
    finish(linking, state, all, state->size);
}

void link_cancel(Linking *linking) {
    arena_cancel(&arena, linking->own.ticket);
    tags_return(linking->own.tags);
    history_withdraw(linking->offered, NULL);
}

void link_open(Communicator *state, MPI_Comm comm, bool in_use) {
    Linking linking;
    link_prepare(&linking, state, in_use);
    int remote_size = 0, bytes = sizeof(Introduction);
    if (state->inter)
        PMPI_Comm_remote_size(comm, &remote_size);
    int most = GREATER(state->size, remote_size);
    Introduction *all = allocate((size_t)most * (1 + state->inter), sizeof *all);
    if (state->inter) {
        introduce_across(comm, &linking.own, all, most);
        read_side(&state->remote, all + most, remote_size);
    } else {
        library.Allgather(&linking.own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, comm);
    }
    finish(&linking, state, all, most);
    free_large(all);
}

void link_close(Communicator *state) {
    if (state->channel)
        arena_disconnect(state->channel);
    tags_return(state->tags);
    history_keep(state->history);
    neighborhood_free(state->neighborhood);
    free(state->local.tag_bases);
    free(state->remote.tag_bases);
    team_release(state->local.team);
    team_release(state->remote.team);
}
