#include "shim/link.h"

#include "base/memory.h"
#include "shim/job.h"
#include "shim/net/wire.h"
#include "shim/shm/arena.h"
#include "shim/shm/shm.h"

typedef struct {
    int address; /* 0 for none */
    int mailbox; /* -1 for none */
    uint64_t round;
} Card;

static bool has_neighbours(const Topology *topology, int rank) {
    return topology_node_size(topology, topology->node_of[rank]) > 1;
}

static void read_cards(Side *side, const Card *cards) {
    const Team *team = side->team;
    side->addresses = allocate(2 * (size_t)team->size, sizeof(int));
    side->backlogs = side->addresses + team->size;
    for (int rank = 0; rank < team->size; rank++) {
        side->addresses[rank] = cards[rank].address;
        if (!cards[rank].address)
            side->obstacles |= ONLY(OBSTACLE_NO_TAGS);
        if (cards[rank].mailbox < 0 && has_neighbours(&team->topology, rank))
            side->obstacles |= ONLY(OBSTACLE_NO_SHARED_MEMORY);
    }
}

/* `cards` has room for `most` of the own group, and then as many of the other. An allgather brings
 * the other group's only; so each group then sends back what it got. */
static void exchange_across(MPI_Comm comm, const Card *own, Card *cards, int most) {
    int words = most * (int)(sizeof *own / sizeof(int));
    library.Allgather(own, sizeof *own, MPI_BYTE, cards + most, sizeof *own, MPI_BYTE, comm);
    library.Allreduce(cards + most, cards, words, MPI_INT, MPI_BOR, comm);
}

/* The root's bystanders know no size, so they can follow only if every size takes shared memory. */
static bool could_be_joint(const Communicator *state) {
    const Team *local = state->local.team, *remote = state->remote.team;
    return state->inter && !job.options.verify &&
           !((state->local.obstacles | state->remote.obstacles) & ONLY(OBSTACLE_SEVERAL_NODES)) &&
           local->topology.node->id == remote->topology.node->id &&
           collective_in(BCAST, menu_always(&local->menu, STRATEGY_SHM, 0) &
                                    menu_always(&remote->menu, STRATEGY_SHM, 0));
}

/* Opens a channel to the owners of some cards, unless one of them has no mailbox. */
static bool join(Channel *channel, const Card *cards, const int *chosen, int size, int own_card) {
    Mailbox **boxes = allocate(size, sizeof(Mailbox *));
    uint64_t round = 0;
    int own = 0;
    for (int i = 0; i < size; i++) {
        const Card *card = &cards[chosen[i]];
        if (card->mailbox < 0) {
            free(boxes);
            return false;
        }
        boxes[i] = arena_mailbox(card->mailbox);
        round = GREATER(round, card->round);
        own = chosen[i] == own_card ? i : own;
    }
    channel_open(channel, boxes, size, own, round);
    return true;
}

static bool join_both_groups(Communicator *state, const Card *cards, int most) {
    int remote = state->remote.team->size, size = state->size + remote;
    int *chosen = allocate(size, sizeof *chosen), first = communicator_is_lower(state) ? 0 : remote;
    for (int i = 0; i < size; i++)
        chosen[(first + i) % size] = i < state->size ? i : most + i - state->size;
    bool joined = join(&state->channel, cards, chosen, size, state->rank);
    free(chosen);
    return joined;
}

static void join_neighbours(Communicator *state, const Card *cards) {
    const Topology *topology = &state->local.team->topology;
    int node = topology->node_of[state->rank];
    if (has_neighbours(topology, state->rank) &&
        !(state->local.obstacles & ONLY(OBSTACLE_NO_SHARED_MEMORY)) &&
        join(&state->channel, cards, topology->members + topology->first[node],
             topology_node_size(topology, node), state->rank))
        channel_find_children(&state->channel, topology, node);
}

static bool allows_shortcut(const Communicator *state) {
    return !state->inter && !state->local.obstacles && !job.devices && !job.options.verify &&
           shm_holds_element(2 * sizeof(long double), state->size);
}

void link_open(Communicator *state, MPI_Comm comm) {
    Card own = {.address = wire_take_address(), .mailbox = -1};
    bool joint = could_be_joint(state);
    if (joint || has_neighbours(&state->local.team->topology, state->rank))
        own.mailbox = arena_take(&own.round);
    int most = GREATER(state->size, state->inter ? state->remote.team->size : 0);
    Card *cards = allocate((size_t)most * (1 + state->inter), sizeof *cards);
    if (state->inter) {
        exchange_across(comm, &own, cards, most);
        read_cards(&state->remote, cards + most);
    } else {
        library.Allgather(&own, sizeof own, MPI_BYTE, cards, sizeof own, MPI_BYTE, comm);
    }
    read_cards(&state->local, cards);
    unsigned untagged = (state->local.obstacles | state->remote.obstacles) & ONLY(OBSTACLE_NO_TAGS);
    state->local.obstacles |= untagged;
    state->remote.obstacles |= untagged;

    state->joint = joint && join_both_groups(state, cards, most);
    if (!state->joint)
        join_neighbours(state, cards);
    if (own.mailbox >= 0 && !state->channel.boxes)
        arena_give_back(arena_mailbox(own.mailbox), NULL, 0, 0);
    if (allows_shortcut(state))
        state->shortcut = menu_always(&state->local.team->menu, STRATEGY_SHM, 0) &
                          ~(shm_scatters_slowly(state->size) ? ONLY(SCATTER) : 0);
    state->address = own.address;
    state->linked = true;
    free(cards);
}

void link_close(Communicator *state) {
    if (!state->linked)
        return;
    channel_close(&state->channel);
    wire_return_address(state->address);
    free(state->local.addresses);
    free(state->remote.addresses);
}
