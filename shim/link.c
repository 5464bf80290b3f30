#include "shim/link.h"

#include "shim/job.h"
#include "shim/net/wire.h"
#include "shim/shm/arena.h"
#include "shim/shm/shm.h"
#include "topo/memory.h"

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
    side->addresses = allocate(team->size, sizeof(int));
    for (int rank = 0; rank < team->size; rank++) {
        side->addresses[rank] = cards[rank].address;
        if (!cards[rank].address)
            side->obstacles |= ONLY(OBSTACLE_OUTSIDE_LIMITS);
        if (cards[rank].mailbox < 0 && has_neighbours(&team->topology, rank))
            side->obstacles |= ONLY(OBSTACLE_NO_SHARED_MEMORY);
    }
}

/* An intercommunicator's allgather brings the other group's cards only; so each group then sends
 * back what it got. */
static void exchange_across(Communicator *state, MPI_Comm comm, const Card *own, Card *cards,
                            int most) {
    Card *remote = allocate(most, sizeof *remote);
    library.Allgather(own, sizeof *own, MPI_BYTE, remote, sizeof *own, MPI_BYTE, comm);
    library.Allreduce(remote, cards, most * (int)(sizeof *own / sizeof(int)), MPI_INT, MPI_BOR,
                      comm);
    read_cards(&state->remote, remote);
    free(remote);
}

static void join_neighbours(Communicator *state, const Card *cards) {
    const Topology *topology = &state->local.team->topology;
    int node = topology->node_of[state->rank], size = topology_node_size(topology, node), own = 0;
    const int *members = topology->members + topology->first[node];
    Mailbox **boxes = allocate(size, sizeof(Mailbox *));
    uint64_t round = 0;
    for (int i = 0; i < size; i++) {
        boxes[i] = arena_mailbox(cards[members[i]].mailbox);
        round = GREATER(round, cards[members[i]].round);
        own = members[i] == state->rank ? i : own;
    }
    channel_open(&state->channel, boxes, own, round, topology, node);
}

void link_open(Communicator *state, MPI_Comm comm) {
    Card own = {.address = wire_take_address(), .mailbox = -1};
    if (has_neighbours(&state->local.team->topology, state->rank))
        own.mailbox = arena_take(&own.round);
    int most = GREATER(state->size, state->inter ? state->remote.team->size : 0);
    Card *cards = allocate(most, sizeof *cards);
    if (state->inter)
        exchange_across(state, comm, &own, cards, most);
    else
        library.Allgather(&own, sizeof own, MPI_BYTE, cards, sizeof own, MPI_BYTE, comm);
    read_cards(&state->local, cards);

    unsigned shared =
        (state->local.obstacles | state->remote.obstacles) & ONLY(OBSTACLE_OUTSIDE_LIMITS);
    state->local.obstacles |= shared;
    state->remote.obstacles |= shared;
    if (own.mailbox >= 0 && (state->local.obstacles & ONLY(OBSTACLE_NO_SHARED_MEMORY)))
        arena_give_back(arena_mailbox(own.mailbox), NULL, 0, 0);
    else if (own.mailbox >= 0)
        join_neighbours(state, cards);
    if (!state->inter && !state->local.obstacles && !job.devices && !job.options.verify &&
        shm_holds_element(2 * sizeof(long double), state->size))
        state->shortcut = menu_always(&state->local.team->menu, STRATEGY_SHM, 0);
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
