#include "shim/route/perform.h"

#include "shim/comm/link.h"
#include "shim/engine/watchdog.h"
#include "shim/shm/stall.h"

static uint32_t signature_of_call(const Call *call) {
    return signature_of(call->collective,
                        collective_in(call->collective, ROOTED) ? call->root : EVERYONE);
}

static bool seems_empty(const Communicator *state, const Call *call) {
    return !collective_has(call->collective, VARIED) && call_block(call, state->rank)->count == 0;
}

void perform_skip(Communicator *state, const Call *call) {
    if (call->form == FORM_BLOCKING && !seems_empty(state, call))
        communicator_count_guarded(state, call->collective);
    if (!state->channel || state->inter || state->local.obstacles ||
        state->local.team->menu.choices[call->collective]->strategy != STRATEGY_SHM ||
        collective_has(call->collective, LOCAL_SIZES) || seems_empty(state, call))
        return;
    channel_skip(state->channel, signature_of_call(call));
    link_find_ways(state);
}

bool perform_read(Operation *operation, const Call *call) {
    Communicator *state = operation->state;
    if (collective_has(call->collective, NEIGHBORS) && !state->neighborhood)
        state->neighborhood = neighborhood_create(call->comm, state->rank, state->size);
    return operands_read(&operation->operands, call, state->rank, state->size, state->neighborhood);
}

void perform(Operation *operation, const Call *call) {
    Communicator *state = operation->state;
    bool follows_skip = state->channel && state->channel->skipped_call;
    if (follows_skip)
        channel_notice_retry(state->channel, signature_of_call(call));
    operation_start(operation, call->root);
    WAIT_UNTIL(operation_advance(operation), operation_drives_library(operation),
               operation_attend(operation, &waiter))
    if (!follows_skip || operands_are_empty(&operation->operands))
        return;
    if (channel_retry_is_ambiguous(state->channel))
        watchdog_fail_retry(call->collective);
    state->channel->skipped_call = 0;
    state->channel->may_be_retry = false;
    link_find_ways(state);
}

OUT_OF_LINE void perform_apart(Communicator *state, const Call *call, const Choice *choice,
                               bool is_notice) {
    Operation operation;
    operation.state = state;
    operation.choice = choice;
    operation.recorded = false;
    perform_read(&operation, call);
    operation.operands.is_notice = is_notice;
    if (choice->strategy == STRATEGY_NATIVE)
        call_native(call);
    else
        perform(&operation, call);
    operands_release(&operation.operands);
}
