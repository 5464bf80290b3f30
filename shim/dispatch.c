#include "shim/dispatch.h"

#include "base/memory.h"
#include "shim/job.h"
#include "shim/link.h"
#include "shim/net/inter.h"
#include "shim/net/planned.h"
#include "shim/report/tally.h"
#include "shim/shm/shm.h"
#include "shim/verify.h"

/* Linking costs a small collective, and far more if it brings a new mailbox into use. So a
 * communicator must first show that it is in real use, by so many calls or so much data. */
enum { CALLS_BEFORE_LINKING = 4, BYTES_LIKE_A_CALL = 512 << 10 };

static unsigned obstacles_of(const Communicator *state, const Operands *operands) {
    unsigned obstacles =
        job.devices && operands->collective != BARRIER ? ONLY(OBSTACLE_DEVICES) : 0;
    bool one_node = state->local.team->topology.nodes == 1;
    if (operands->collective == SCATTER && operands->bytes >= SHM_SLOW_SCATTER_BYTES && one_node &&
        shm_scatters_slowly(state->size))
        obstacles |= ONLY(OBSTACLE_LIBRARY_FASTER);
    if (!collective_in(operands->collective, REDUCTIONS))
        return obstacles;
    const Folder *folder = &operands->folder;
    if (!shm_holds_element(folder->layout->size, state->local.team->largest_node))
        obstacles |= ONLY(OBSTACLE_LARGE_ELEMENT);
    if (!folder->commutative)
        obstacles |= ONLY(OBSTACLE_NON_COMMUTATIVE);
    if (job.options.reproducible && !folder->exact)
        obstacles |= ONLY(OBSTACLE_REPRODUCIBLE);
    /* A long element cannot be pipelined, and the library folds it without packing it. */
    if (folder->layout->size > FOLD_TILE_BYTES && !job.options.reproducible && one_node)
        obstacles |= ONLY(OBSTACLE_LIBRARY_FASTER);
    return obstacles;
}

/* A reduction cannot wait: its bits would change between the first call and the second. Nor can an
 * empty message, which Open MPI mishandles where one rank's type is what is empty. */
static bool may_stay_native(Communicator *state, const Operands *operands) {
    bool empty = !operands->bytes && !collective_in(operands->collective, SIZELESS | ONLY(BARRIER));
    if (collective_in(operands->collective, REDUCTIONS) || empty ||
        state->calls >= CALLS_BEFORE_LINKING)
        return false;
    state->calls += 1 + (int)LESSER(operands->bytes / BYTES_LIKE_A_CALL, CALLS_BEFORE_LINKING);
    return true;
}

static const Choice *consult(const Communicator *state, const Operands *operands,
                             Outcome *outcome) {
    outcome->passed = NULL;
    outcome->obstacles = state->local.obstacles | obstacles_of(state, operands);
    return menu_choose(&state->local.team->menu, operands->collective, operands->bytes,
                       outcome->obstacles, &outcome->passed);
}

/* NULL for the library. */
static const Choice *choose(Communicator *state, const Call *call, const Operands *operands,
                            Outcome *outcome) {
    if (!state->surveyed && !may_stay_native(state, operands))
        communicator_survey(state, call->comm);
    if (!state->local.team)
        return NULL;
    const Choice *choice = consult(state, operands, outcome);
    if (!state->linked && choice->strategy != STRATEGY_NATIVE) {
        if (!choice->named && may_stay_native(state, operands))
            return NULL;
        link_open(state, call->comm);
        choice = consult(state, operands, outcome);
    }
    return choice->strategy == STRATEGY_NATIVE ? NULL : choice;
}

/* Where no size is common to all ranks, the mean of this rank's blocks. */
static size_t reported_bytes(const Operands *operands) {
    if (!job.options.report || !collective_in(operands->collective, SIZELESS))
        return operands->bytes;
    Blocks own = operands->send.number ? operands->send : operands->receive;
    return blocks_total_bytes(&own) / own.number;
}

int dispatch_run(Communicator *state, const Choice *choice, Operands *operands) {
    bool shared = choice->strategy == STRATEGY_SHM;
    Collective collective = operands->collective;
    /* Plans fold and send these where they lie, and may overwrite an input before they read it. */
    bool plain = !shared && collective_in(collective, REDUCTIONS | ALLTOALLS | GATHERS | SCATTERS);
    bool overwritten =
        !shared && operands->in_place && collective_in(collective, ALLTOALLS | REDUCE_SCATTERS);
    blocks_open(&operands->send, plain, overwritten);
    blocks_open(&operands->receive, plain, false);
    int error = shared ? shm_run(&state->channel, collective, operands)
                       : planned_run(state, choice, operands);
    blocks_close(&operands->send, false);
    blocks_close(&operands->receive, true);
    return error;
}

int dispatch_conclude(MPI_Comm comm, int error) {
    if (error != MPI_SUCCESS)
        PMPI_Comm_call_errhandler(comm, error);
    return error;
}

int dispatch_shortcut(Communicator *state, const Call *call) {
    uint64_t start = tally_begin();
    Operands operands;
    if (operands_read(&operands, call, state->rank, state->size, NULL) != OPERANDS_GOOD)
        return DISPATCH_DECLINED;
    int error = shm_run(&state->channel, call->collective, &operands);
    if (start)
        tally_collective(state, call->collective, 0,
                         &(Outcome){.strategy = STRATEGY_SHM, .bytes = reported_bytes(&operands)},
                         start);
    return dispatch_conclude(call->comm, error);
}

static int route(Communicator *state, const Call *call, Outcome *outcome) {
    Operands operands;
    Layout room[2];
    OperandsVerdict verdict = operands_read(&operands, call, state->rank, state->size, room);
    if (verdict != OPERANDS_GOOD) {
        /* The others have gone ahead without waiting, as they would in the library. */
        if (verdict == OPERANDS_BAD_AT_ROOT && state->channel.boxes && !state->local.obstacles &&
            state->local.team->menu.choices[call->collective]->strategy == STRATEGY_SHM)
            shm_skip(&state->channel);
        return call_native(call);
    }
    outcome->bytes = reported_bytes(&operands);
    const Choice *choice = choose(state, call, &operands, outcome);
    if (!choice)
        return call_native(call);
    outcome->strategy = choice->strategy;
    Expectation *expected = job.options.verify ? verify_begin(state, call, &operands) : NULL;
    int error = dispatch_run(state, choice, &operands);
    if (expected)
        verify_end(expected, &operands.receive, choice, error);
    return dispatch_conclude(call->comm, error);
}

OUT_OF_LINE int dispatch(Communicator *state, const Call *call) {
    if (!state)
        state = communicator_find(call->comm);
    uint64_t start = tally_begin();
    Outcome outcome = {.strategy = STRATEGY_NATIVE};
    int result;
    if (!state || (state->inter && !state->local.team))
        result = call_native(call);
    else if (state->inter)
        result = inter_route(state, call, &outcome);
    else
        result = route(state, call, &outcome);
    if (start)
        tally_collective(state, call->collective, call->root, &outcome, start);
    return result;
}
