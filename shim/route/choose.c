#include "shim/route/choose.h"

#include "shim/comm/link.h"
#include "shim/job/hook.h"
#include "shim/job/job.h"
#include "shim/shm/node.h"

static unsigned obstacles_of_reduction(const Communicator *state, const Operands *operands) {
    const Reducer *reducer = &operands->op.reducer;
    unsigned obstacles = 0;
    bool is_large = reducer->element_bytes > NODE_MAX_ELEMENT_BYTES;
    bool must_keep_order = job.options.reproducible && !reducer->exact;
    if (is_large)
        obstacles |= ONLY(OBSTACLE_LARGE_ELEMENT);
    if (!reducer->commutative)
        obstacles |= ONLY(OBSTACLE_NON_COMMUTATIVE);
    if (must_keep_order)
        obstacles |= ONLY(OBSTACLE_REPRODUCIBLE);
    if (state->reduces_natively && collective_in(operands->collective, ONE_WAY))
        obstacles |= ONLY(OBSTACLE_NOT_SET_UP);
    /* On one node the library is as good as messages get. So it takes long elements, which it folds
     * without packing, and without shared memory all that it gives the same bits for. */
    bool lacks_memory = state->local.obstacles & ONLY(OBSTACLE_NO_SHARED_MEMORY);
    bool has_same_bits = reducer->exact && !op_is_faulty_in_libraries(&operands->op);
    if (!(state->local.obstacles & ONLY(OBSTACLE_SEVERAL_NODES)) &&
        ((is_large && !must_keep_order) || (lacks_memory && has_same_bits)))
        obstacles |= ONLY(OBSTACLE_LIBRARY_FASTER);
    return obstacles;
}

/* An intercommunicator follows the rules for the group that receives. */
static const Side *deciding_side(const Communicator *state, const Call *call) {
    bool sends = state->inter && (call->root == MPI_ROOT || call->root == MPI_PROC_NULL);
    return sends ? &state->remote : &state->local;
}

static const Choice *consult(const Communicator *state, const Call *call, const Operands *operands,
                             unsigned obstacles, Outcome *outcome) {
    static const Choice native = {.strategy = STRATEGY_NATIVE};
    const Side *side = deciding_side(state, call);
    obstacles |= obstacles_for(call->collective, side->obstacles);
    if (!operands)
        obstacles |= ONLY(OBSTACLE_ARGUMENTS);
    else if (collective_has(call->collective, REDUCES))
        obstacles |= obstacles_of_reduction(state, operands);
    const Choice *passed = NULL, *choice = &native;
    if (side->team)
        choice = menu_choose(&side->team->menus[call->form], call->collective,
                             operands ? operands->bytes : 0, obstacles, &passed);
    outcome->strategy = choice->strategy;
    outcome->met = obstacles;
    outcome->passed = passed ? passed->strategy : STRATEGY_AUTO;
    outcome->obstacles = side->team ? 0 : obstacles;
    if (passed)
        outcome->obstacles = passed->blocked_by & obstacles;
    return choice;
}

static bool makes_ranks_meet(const Operands *operands) {
    return !collective_in(operands->collective, ONE_WAY | SIZELESS) &&
           !operands_are_empty(operands);
}

/* A communicator that had to go without a mailbox asks again, less and less often. */
static bool should_link_again(Communicator *state) {
    if (!(state->local.obstacles & ONLY(OBSTACLE_NO_SHARED_MEMORY)) || !job.has_shared_memory)
        return false;
    unsigned meetings = ++state->meetings;
    return meetings >= 4 && (meetings & (meetings - 1)) == 0;
}

/* The rest of the root's group knows no size, so named rules link at the first broadcast. */
static const Choice *choose_between_groups(Communicator *state, const Call *call,
                                           const Operands *operands, Outcome *outcome) {
    const Team *local = state->local.team, *remote = state->remote.team;
    if (!state->linked && operands && local && !job.obstacles &&
        !collective_in(BCAST, local->always_native & remote->always_native) &&
        (local->menu.choices[BCAST]->named || remote->menu.choices[BCAST]->named))
        link_open(state, call->comm, true);
    return consult(state, call, operands, state->linked ? 0 : ONLY(OBSTACLE_NOT_SET_UP), outcome);
}

/* Starting is local, so it links nothing. A communicator that has once started a call natively for
 * that reason goes on doing so, and the bits stay the same. */
const Choice *choose_at_start(Communicator *state, const Call *call, const Operands *operands,
                              Outcome *outcome) {
    state->starts_natively |= !state->linked && operands && !operands_are_empty(operands);
    unsigned obstacles =
        job.has_hook && hook_may_serve(call->collective) ? 0 : ONLY(OBSTACLE_NO_HOOK);
    if (state->starts_natively || !state->linked)
        obstacles |= ONLY(OBSTACLE_NOT_SET_UP);
    return consult(state, call, operands, obstacles, outcome);
}

const Choice *choose(Communicator *state, const Call *call, const Operands *operands,
                     Outcome *outcome) {
    if (state->inter)
        return choose_between_groups(state, call, operands, outcome);
    if (state->linked && operands && makes_ranks_meet(operands) && should_link_again(state))
        link_open(state, call->comm, true);
    const Choice *choice = consult(state, call, operands, 0, outcome);
    if (state->linked || !operands || choice->strategy == STRATEGY_NATIVE ||
        operands_are_empty(operands))
        return choice;

    bool reduces = collective_has(call->collective, REDUCES);
    if (choice->named || makes_ranks_meet(operands) || (reduces && job.options.reproducible)) {
        link_open(state, call->comm, true);
        return consult(state, call, operands, 0, outcome);
    }
    state->reduces_natively |= reduces;
    return consult(state, call, operands, ONLY(OBSTACLE_NOT_SET_UP), outcome);
}
