#include "shim/route/detour.h"

#include "shim/route/perform.h"

static bool is_won_by_library(const Kind *kind) {
    return kind->winner >= 0 && kind->winner == kind->finding.candidates.native;
}

static int first_own_class(const History *history, Collective collective) {
    int first = SIZE_CLASSES;
    for (const Kind *kind = history->kinds[collective]; kind; kind = kind->next)
        if (kind->winner >= 0 && !is_won_by_library(kind))
            first = LESSER(first, kind->finding.key.size_class);
    return first;
}

bool detour_takes_unraced(const History *history, Collective collective, int size_class) {
    if (!collective_in(collective, LENIENT & history->changed))
        return false;
    int first_own = first_own_class(history, collective);
    for (const Kind *kind = history->kinds[collective]; kind; kind = kind->next) {
        int won = kind->finding.key.size_class;
        if (is_won_by_library(kind) && size_class <= won && won < first_own)
            return true;
    }
    return false;
}

/* A byte that goes the way of the call's data, by the first of the shim's own strategies. */
static void give_notice(Communicator *state, const Call *call) {
    unsigned char in = 0, out = 0;
    Call notice = {collective_has(call->collective, FROM_ROOT) ? BCAST : REDUCE,
                   .root = call->root,
                   MPI_BOR,
                   call->comm,
                   {&in, MPI_BYTE, .count = 1},
                   {&out, MPI_BYTE, .count = 1}};
    const Choice *choice = state->local.team->menu.choices[notice.collective];
    while ((choice->strategy == STRATEGY_NATIVE && choice->named) ||
           (choice->blocked_by & state->local.obstacles))
        choice++;
    perform_apart(state, &notice, choice, true);
}

void detour_begin(Communicator *state, const Call *call, int size_class) {
    const History *history = state->history;
    Collective collective = call->collective;
    bool is_lenient = collective_in(collective, LENIENT);
    /* On one node, a rank with bad arguments takes the call's number whichever way the others go.
     */
    bool is_numbered = is_lenient || (state->local.team->topology.nodes == 1 &&
                                      !collective_has(collective, LOCAL_SIZES));
    if (is_lenient && size_class > first_own_class(history, collective)) {
        give_notice(state, call);
    } else if (is_numbered && state->channel && collective_in(collective, history->changed)) {
        channel_begin(state->channel, signature_of(collective, call->root), 0, true);
        channel_finish(state->channel, false);
    }
}
