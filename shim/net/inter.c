#include "shim/net/inter.h"

#include "policies/entry.h"
#include "shim/job.h"
#include "shim/link.h"
#include "shim/net/wire.h"
#include "shim/shm/shm.h"
#include "shim/verify.h"

/* Linking takes two collectives here, and programs often make an intercommunicator for one use. */
enum { CALLS_BEFORE_LINKING = 8 };

static bool is_named(const Team *team) {
    return team->menu.choices[BCAST]->named;
}

/* The root's bystanders know no size, so linking depends on the count of calls alone. */
static bool ensure_linked(Communicator *state, MPI_Comm comm) {
    const Team *local = state->local.team, *remote = state->remote.team;
    if (state->linked)
        return true;
    if (job.devices || collective_in(BCAST, local->always_native & remote->always_native) ||
        (!is_named(local) && !is_named(remote) && state->calls++ < CALLS_BEFORE_LINKING))
        return false;
    link_open(state, comm);
    return true;
}

static int entry_rank(const Team *receivers, int sender_in_world, const Choice *choice) {
    const Topology *topology = &receivers->topology;
    const Node *from = &job.topology.node[job.topology.node_of[sender_in_world]];
    const Algorithm *algorithm = STRATEGIES[choice->strategy].algorithm;
    bool corner = algorithm && algorithm->from_corner;
    int node = topology->nodes > 1 ? entry_node(topology, from, corner, -1) : 0;
    return topology->members[topology->first[node]];
}

static int cross(const Communicator *state, int peer, Blocks *blocks, bool sends) {
    blocks_open(blocks, true, false);
    Buffer buffer = blocks_at(blocks, 0);
    MPI_Request request = sends ? wire_send(&state->remote, peer, 0, buffer)
                                : wire_receive(&state->remote, peer, state->address, 0, buffer);
    int error = PMPI_Wait(&request, MPI_STATUS_IGNORE);
    blocks_close(blocks, !sends);
    return error;
}

static int receive(Communicator *state, const Call *call, const Choice *choice,
                   Operands *operands) {
    int error = MPI_SUCCESS;
    operands->root = entry_rank(state->local.team, state->remote.team->members[call->root], choice);
    if (operands->root == state->rank) {
        error = cross(state, call->root, &operands->receive, false);
        operands->send = operands->receive;
        operands->receive.number = 0;
    }
    return state->size == 1 ? error : first_error(error, dispatch_run(state, choice, operands));
}

/* On one node, the whole receiving group reads what the root posts. */
static int share(Communicator *state, int root, Operands *operands) {
    Channel *channel = &state->channel;
    bool sends = root == MPI_ROOT;
    Blocks *blocks = sends ? &operands->send : &operands->receive;
    blocks_open(blocks, false, false);
    Buffer buffer = blocks_at(blocks, 0);
    int error =
        shm_bcast(channel, &buffer,
                  sends ? channel->rank : root + (communicator_is_lower(state) ? state->size : 0));
    blocks_close(blocks, !sends);
    return error;
}

static int stand_by(Communicator *state, const Call *call) {
    if (!ensure_linked(state, call->comm))
        return call_native(call);
    if (state->joint)
        channel_finish(&state->channel);
    return MPI_SUCCESS;
}

int inter_route(Communicator *state, const Call *call, Outcome *outcome) {
    bool sends = call->root == MPI_ROOT, stands_by = call->root == MPI_PROC_NULL;
    if (call->collective != BCAST ||
        (!sends && !stands_by && (call->root < 0 || call->root >= state->remote.team->size)))
        return call_native(call);
    if (stands_by)
        return stand_by(state, call);

    /* As a broadcast from rank 0, in which this is rank 0 or rank 1. */
    Call plain = *call;
    plain.root = 0;
    Operands operands;
    Layout room[2];
    if (operands_read(&operands, &plain, !sends, 2, room) != OPERANDS_GOOD)
        return call_native(call);
    outcome->bytes = operands.bytes;
    if (!ensure_linked(state, call->comm))
        return call_native(call);
    if (state->joint) {
        outcome->strategy = STRATEGY_SHM;
        return dispatch_conclude(call->comm, share(state, call->root, &operands));
    }
    const Side *receivers = sends ? &state->remote : &state->local;
    outcome->obstacles = receivers->obstacles;
    const Choice *choice = menu_choose(&receivers->team->menu, BCAST, operands.bytes,
                                       outcome->obstacles, &outcome->passed);
    if (choice->strategy == STRATEGY_NATIVE)
        return call_native(call);

    outcome->strategy = choice->strategy;
    Blocks result = operands.receive;
    Expectation *expected = job.options.verify ? verify_begin(state, call, &operands) : NULL;
    int error =
        sends ? cross(state, entry_rank(receivers->team, job.rank, choice), &operands.send, true)
              : receive(state, call, choice, &operands);
    if (expected)
        verify_end(expected, &result, choice, error);
    return dispatch_conclude(call->comm, error);
}
