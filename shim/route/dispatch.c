#include "shim/route/dispatch.h"

#include "base/hash.h"
#include "base/memory.h"
#include "shim/comm/link.h"
#include "shim/comm/states.h"
#include "shim/engine/queue.h"
#include "shim/engine/watchdog.h"
#include "shim/report/tally.h"
#include "shim/route/adapt.h"
#include "shim/route/agreement.h"
#include "shim/route/choose.h"
#include "shim/route/perform.h"
#include "shim/route/verify.h"

/* Gives an error to the communicator's handler, unless that is gone, and returns it. */
OUT_OF_LINE static int raise_error(const Communicator *state, MPI_Comm comm, int error) {
    if (state_find(comm) == state)
        PMPI_Comm_call_errhandler(comm, error);
    return error;
}

/* An intercommunicator's broadcast is read as one from rank 0 to rank 1, and its other collectives
 * are left to the library. */
static bool read_between_groups(Operands *operands, const Call *call) {
    int remote_size;
    PMPI_Comm_remote_size(call->comm, &remote_size);
    Call plain = *call;
    plain.root = 0;
    if (call->root == MPI_PROC_NULL)
        plain.receive = (Arguments){.type = MPI_BYTE};
    else if (call->root != MPI_ROOT && (call->root < 0 || call->root >= remote_size))
        plain.root = -1;
    return operands_read(operands, &plain, call->root != MPI_ROOT, 2, NULL);
}

/* Across nodes, the watchdog must know how each rank went about each call. */
static bool record(Communicator *state, const Operands *operands, const Choice *choice) {
    if (!state->linked || state->inter || state->local.team->topology.nodes == 1 ||
        operands_are_empty(operands) || collective_has(operands->collective, LOCAL_SIZES))
        return false;
    const Parameters *given = &choice->parameters;
    uint64_t way = hash_add(signature_of(operands->collective, operands->root), choice->strategy);
    watchdog_record(state, hash_add(way, given->degree + (given->radix[0] << 10)));
    return true;
}

static int carry_out(Operation *operation, const Call *call) {
    Communicator *state = operation->state;
    Operands *operands = &operation->operands;
    operation->recorded = record(state, operands, operation->choice);
    bool stands_by = state->inter && call->root == MPI_PROC_NULL;
    if (stands_by ? !state->linked : operation->choice->strategy == STRATEGY_NATIVE)
        return call_native(call);
    Expectation *expected = job.options.verify ? verify_begin(state, call, operands) : NULL;
    perform(operation, call);
    if (expected)
        verify_end(expected, operation->choice, operation->error);
    return operation->error == MPI_SUCCESS ? MPI_SUCCESS
                                           : raise_error(state, call->comm, operation->error);
}

static int route(Operation *operation, const Call *call, bool good, Outcome *outcome) {
    Communicator *state = operation->state;
    Operands *operands = &operation->operands;
    if (job.options.verify && !state->inter)
        agreement_check(state, call, good ? operands : NULL);
    operation->choice = choose(state, call, good ? operands : NULL, outcome);
    if (!good) {
        perform_skip(state, call);
        return call_native(call);
    }
    outcome->bytes = tally_bytes(operands);
    /* Some libraries swap two blocks there, so a race would change the result. */
    bool is_short_ring = operands->neighborhood && operands->neighborhood->has_short_ring;
    if (!state->history || operation->choice->named || is_short_ring ||
        operands_are_empty(operands))
        return carry_out(operation, call);
    Trial trial;
    trial.kind = NULL;
    operation->choice = adapt(state, call, operands, operation->choice, outcome, &trial);
    int result = carry_out(operation, call);
    if (trial.kind)
        adapt_after_trial(&trial);
    return result;
}

/* A profile of the library alone should cost it next to nothing. Returns whether it made the call.
 */
static bool time_natively(Communicator *state, const Call *call, int *result) {
    Outcome outcome = {.strategy = STRATEGY_NATIVE};
    if (!collective_has(call->collective, NO_DATA)) {
        const Arguments *block = call_block(call, state->rank);
        const Layout *layout = layout_plain(block->type);
        if (!layout || block->count < 0)
            return false;
        outcome.bytes = block->count * layout->map.size;
    }
    uint64_t start = tally_begin();
    communicator_set_busy(state, true);
    *result = call_native(call);
    tally_collective(state, call, &outcome, start);
    communicator_set_busy(state, false);
    return true;
}

OUT_OF_LINE int dispatch(Communicator *state, const Call *call) {
    int result;
    if (state && collective_in(call->collective, state->only_timed) &&
        time_natively(state, call, &result))
        return result;
    if (!state)
        state = state_find(call->comm);
    uint64_t start = tally_begin();
    Outcome outcome = {.strategy = STRATEGY_NATIVE};
    if (state)
        communicator_set_busy(state, true);
    if (!state || (state->inter && call->collective != BCAST)) {
        result = call_native(call);
    } else {
        Operation operation;
        operation.state = state;
        if (!state->surveyed)
            link_survey(state, call->comm);
        if (communicator_has_pending(state))
            queue_drain(state);
        bool good = state->inter ? read_between_groups(&operation.operands, call)
                                 : perform_read(&operation, call);
        result = route(&operation, call, good, &outcome);
        operands_release(&operation.operands);
    }
    if (start)
        tally_collective(state, call, &outcome, start);
    if (state)
        communicator_set_busy(state, false);
    return result;
}
