/* From an entry point straight to the short way of brief.h. Inlined there, this shrinks to the few
 * instructions that its collective needs.
 *
 * A call takes it if the state's `short_bytes` allow, its types are predefined and have no gaps,
 * its operation has a kernel, and its buffers are either apart or MPI_IN_PLACE. Anything else, bad
 * arguments included, is for dispatch(). */
#pragma once

#include "base/memory.h"
#include "shim/call/call.h"
#include "shim/engine/queue.h"
#include "shim/report/tally.h"
#include "shim/shm/brief.h"
#include "shim/types/op.h"

/* The addresses that a side spans. */
typedef struct {
    uintptr_t low, high;
} Reach;

static inline bool read_plain(Plain *side, Reach *reach, const Arguments *arguments,
                              const Layout *layout, int blocks, bool varied) {
    if (!layout || !arguments->address || arguments->address == MPI_IN_PLACE ||
        arguments->count < 0)
        return false;
    *side = (Plain){(char *)arguments->address, layout->map.size, .count = (int)arguments->count};
    ptrdiff_t low = 0, high = (ptrdiff_t)side->count * blocks;
    if (varied) {
        side->counts = arguments->counts;
        side->displacements = arguments->displacements;
        if (!side->counts || !side->displacements)
            return false;
        for (int block = 0; block < blocks; block++) {
            if (side->counts[block] < 0)
                return false;
            low = LESSER(low, side->displacements[block]);
            high = GREATER(high, (ptrdiff_t)side->displacements[block] + side->counts[block]);
        }
    }
    *reach = (Reach){(uintptr_t)side->base + low * side->unit,
                     (uintptr_t)side->base + high * side->unit};
    return true;
}

static inline bool are_apart(Reach a, Reach b) {
    return a.high <= b.low || b.high <= a.low;
}

/* Returns the bytes that the rules see, or 0 if the call is not plain; 1 stands for no common size.
 */
static inline size_t read_plain_movement(Brief *brief, const Call *call, int rank, int size) {
    Collective collective = call->collective;
    bool varied = collective_has(collective, VARIED),
         scatters = collective_has(collective, FROM_ROOT);
    bool sends = rank == call->root || !scatters;
    bool receives =
        collective == BCAST ? !sends : rank == call->root || !collective_has(collective, TO_ROOT);
    brief->keeps_own = sends && receives &&
                       (scatters ? call->receive.address : call->send.address) == MPI_IN_PLACE;
    if (brief->keeps_own) {
        sends = scatters;
        receives = !scatters;
    }
    Reach in = {0}, out = {0};
    bool sends_each = collective_has(collective, SENDS_EACH),
         receives_each = collective_has(collective, RECEIVES_EACH);
    const Layout *layout = sends ? layout_plain(call->send.type) : NULL;
    if (sends && !read_plain(&brief->send, &in, &call->send, layout, sends_each ? size : 1,
                             sends_each && varied))
        return 0;
    if (receives && (!sends || call->receive.type != call->send.type))
        layout = layout_plain(call->receive.type);
    if (receives && !read_plain(&brief->receive, &out, &call->receive, layout,
                                receives_each ? size : 1, receives_each && varied))
        return 0;
    if (sends && receives &&
        (!are_apart(in, out) || brief_input(brief, rank).bytes != brief_output(brief, rank).bytes))
        return 0;
    if (brief->keeps_own && !collective_in(collective, ROOTED)) {
        Buffer own = brief_output(brief, rank);
        if (sends_each || own.bytes > BRIEF_MAX_BYTES)
            return 0;
        brief->send = (Plain){own.address, 1, .count = (int)own.bytes};
    }
    if (collective_has(collective, LOCAL_SIZES))
        return 1;
    if (!varied)
        return sends ? brief_input(brief, 0).bytes : brief_output(brief, 0).bytes;
    size_t total = 0;
    for (int peer = 0; peer < size; peer++)
        total += brief_output(brief, peer).bytes;
    return (total + size - 1) / size;
}

static inline size_t read_plain_reduction(Brief *brief, const Call *call, int rank, int size) {
    Arguments input = call->send, output = call->receive;
    bool scatters = collective_has(call->collective, SENDS_EACH);
    bool receives = rank == call->root || !collective_has(call->collective, TO_ROOT);
    bool in_place = receives && !scatters && input.address == MPI_IN_PLACE;
    MPI_Count before = scatters ? rank * output.count : 0;
    input.count = output.count * (scatters ? size : 1);
    if (collective_has(call->collective, VARIED)) {
        const int *counts = output.counts;
        for (int peer = 0; counts && peer < size; input.count += counts[peer++]) {
            if (counts[peer] < 0)
                return 0;
            before = peer == rank ? input.count : before;
        }
        output.count = counts ? counts[rank] : -1;
    }
    /* From its third rank on, a scan in place would overwrite its input before it is folded. */
    if (in_place && call->collective == SCAN && rank > 1)
        return 0;
    if (in_place)
        input.address = output.address;
    const Layout *layout = layout_plain(input.type);
    Reach in, out = {0};
    if (input.count > BRIEF_MAX_BYTES || !read_plain(&brief->send, &in, &input, layout, 1, false) ||
        (receives && !read_plain(&brief->receive, &out, &output, layout, 1, false)) ||
        (!in_place && !are_apart(in, out)))
        return 0;
    brief->kernel = op_kernel(call->op, layout);
    brief->is_inexact = layout->element >= ELEMENT_FLOAT;
    brief->from = before * layout->map.size;
    size_t bytes = brief->kernel ? input.count * layout->map.size : 0;
    if (bytes > BRIEF_MAX_BYTES)
        return 0;
    return scatters ? (bytes + size - 1) / size : bytes;
}

static inline bool shortcut_run(Brief *brief, Communicator *state) {
    Channel *channel = state->channel;
    if (!brief_start(brief, channel))
        return false;
    brief_copy_own(brief, channel);
    BriefState result;
    bool has_fault = false;
    WAIT_UNTIL(has_fault || (result = brief_advance(brief, channel)) != BRIEF_WAITS, false,
               has_fault = waiter_attend_channel(&waiter, state))
    if (has_fault || result == BRIEF_GIVES_UP)
        brief_give_up(brief, channel);
    return !has_fault && result == BRIEF_OVER;
}

/* Where no size is common to all ranks, the mean of this rank's blocks. */
static inline size_t reported_bytes(const Brief *brief, size_t bytes, int size) {
    if (!collective_has(brief->collective, LOCAL_SIZES))
        return collective_has(brief->collective, NO_DATA) ? 0 : bytes;
    size_t total = 0;
    for (int peer = 0; peer < size; peer++)
        total +=
            brief->send.base ? brief_input(brief, peer).bytes : brief_output(brief, peer).bytes;
    return total / size;
}

/* It copies the few fields that count, so that the whole call need not be in memory. */
static inline void shortcut_tally(Communicator *state, const Call *call, const Brief *brief,
                                  size_t bytes, uint64_t start) {
    tally_collective(
        state,
        &(Call){call->collective, .root = call->root, .form = call->form, .caller = call->caller},
        &(Outcome){STRATEGY_SHM, .bytes = reported_bytes(brief, bytes, state->size)}, start);
}

/* Returns the bytes that the rules see, or 0 if the call cannot take the short way. */
static inline size_t shortcut_read(Brief *brief, const Communicator *state, const Call *call) {
    Collective collective = call->collective;
    int rank = state->rank, size = state->size;
    if (collective_has(collective, TYPED | NEIGHBORS) ||
        UNLIKELY(!state->short_bytes[collective] || communicator_has_pending(state) || call->wide ||
                 call->root < 0 || call->root >= size))
        return 0;
    *brief = (Brief){collective, .root = collective_in(collective, ROOTED) ? call->root : EVERYONE};
    size_t bytes = 1;
    if (collective_has(collective, REDUCES)) {
        bytes = read_plain_reduction(brief, call, rank, size);
        brief->role = state->short_role;
    } else if (!collective_has(collective, NO_DATA)) {
        bytes = read_plain_movement(brief, call, rank, size);
    }
    return UNLIKELY(bytes > state->short_bytes[collective]) ? 0 : bytes;
}

/* The messages that the rank sends, less those that it receives. */
static inline int shortcut_balance(const Brief *brief, const Channel *channel) {
    int balance = 0;
    for (int step = 0; step < exchange_steps(channel, brief->root); step++) {
        int peer = exchange_peer(channel, brief->root, step);
        if (peer != channel->rank)
            balance += (brief_sends(brief, channel) && brief_input(brief, peer).bytes) -
                       (brief_receives(brief, channel) && brief_output(brief, peer).bytes);
    }
    return balance;
}

/* Whether it has done the call, which has then succeeded. */
static inline bool shortcut_take(Communicator *state, const Call *call) {
    Collective collective = call->collective;
    Brief brief;
    size_t bytes = shortcut_read(&brief, state, call);
    if (UNLIKELY(!bytes))
        return false;
    int16_t uncounted = 0, *calls = &uncounted;
    if (collective_in(collective, state->counted))
        calls = &state->history->calls[collective][brief.is_inexact][size_class_of(bytes)];
    if (UNLIKELY(*calls + 1 >= calls_before_race(0)))
        return false;
    uint64_t start = tally_begin();
    communicator_set_busy(state, true);
    bool is_done = shortcut_run(&brief, state);
    *calls = (int16_t)(*calls + is_done);
    if (collective_has(collective, LOCAL_SIZES) && is_done && state->history)
        state->history->balance[collective] += shortcut_balance(&brief, state->channel);
    if (UNLIKELY(start) && is_done)
        shortcut_tally(state, call, &brief, bytes, start);
    communicator_set_busy(state, false);
    return is_done;
}

/* The same for a call that nothing counts. */
static inline bool shortcut_rehearse(Communicator *state, const Call *call) {
    Brief brief;
    return shortcut_read(&brief, state, call) && shortcut_run(&brief, state);
}

/* Does what needs no waiting, and returns whether that was all. If not, an operation must take
 * over. Setting that up then overlaps with the notes' way to their readers. */
static inline bool shortcut_try(Brief brief, Channel *channel) {
    queue_forbid_overflow(channel);
    if (!brief_start(&brief, channel))
        return false;
    brief_copy_own(&brief, channel);
    bool is_over = brief_advance(&brief, channel) == BRIEF_OVER;
    if (is_over)
        progress_if_due(false, false);
    else
        brief_give_up(&brief, channel);
    return is_over;
}

/* The same for a nonblocking call, which no race counts. */
static inline bool shortcut_start(Communicator *state, const Call *call, uint64_t start) {
    if (!state->starts_briefly || !call->request || !hook_may_serve(call->collective))
        return false;
    Brief brief;
    size_t bytes = shortcut_read(&brief, state, call);
    bool is_done = bytes && shortcut_try(brief, state->channel);
    if (UNLIKELY(start) && is_done)
        shortcut_tally(state, call, &brief, bytes, start);
    return is_done;
}
