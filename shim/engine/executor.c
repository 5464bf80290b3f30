#include "shim/engine/executor.h"

#include "base/memory.h"

#include <stdlib.h>

/* Slot s of a window of W carries segments s, s + W, s + 2W... one after the other. */
struct Slot {
    size_t next, segment;
    Batch *batch; /* NULL while the slot is idle */
    const Lane *lane;
    char *data;
    size_t bytes;
    int start, end, open; /* the steps of the round, and how many have not ended */
    Scratch copies;       /* of what is to be folded, and of strided ranges */
};

char *scratch_reserve(Scratch *scratch, size_t bytes) {
    if (bytes > scratch->capacity || !scratch->memory) {
        free(scratch->memory);
        *scratch = (Scratch){reallocate(NULL, bytes, 1), bytes};
    }
    return scratch->memory;
}

static size_t block_offset(const Executor *executor, const Slot *slot, int block) {
    if (slot->batch->offsets)
        return slot->batch->offsets[block];
    if (executor->plan->blocks == 1)
        return block * slot->bytes;
    size_t element = executor->reducer ? executor->reducer->element_bytes : 1;
    return slot->bytes / element * block / executor->plan->blocks * element;
}

static Buffer blocks_from(const Executor *executor, const Slot *slot, int first, int count) {
    size_t offset = block_offset(executor, slot, first);
    return buffer_plain(address_plus(slot->data, (ptrdiff_t)offset),
                        block_offset(executor, slot, first + count) - offset);
}

/* Where a step's data is or goes. For a strided range, whose blocks are equal, only the length
 * counts. */
static Buffer step_buffer(const Executor *executor, const Slot *slot, const Step *step) {
    return blocks_from(executor, slot, step->range.run ? 0 : step->range.first, step->range.count);
}

static bool needs_copy(const Step *step) {
    return step_folds(step) || step->range.run;
}

static void copy_strided(const Executor *executor, const Slot *slot, const Step *step,
                         char *packed) {
    const Range *range = &step->range;
    for (int i = 0; i < range->count; i += range->run) {
        Buffer run = blocks_from(executor, slot, range_block(range, i),
                                 LESSER(range->run, range->count - i));
        if (step->kind == STEP_SEND)
            buffer_read(&run, 0, run.bytes, packed);
        else
            buffer_write(&run, 0, run.bytes, packed);
        packed += run.bytes;
    }
}

static void begin_round(Executor *executor, Slot *slot) {
    const Step *steps = slot->lane->steps;
    int number = (int)(slot - executor->slots);
    size_t bytes = 0;
    slot->start = slot->end;
    slot->end = lane_round_end(slot->lane, slot->start);
    for (int i = slot->start; i < slot->end; i++)
        bytes += needs_copy(&steps[i]) ? step_buffer(executor, slot, &steps[i]).bytes : 0;
    char *copy = bytes ? scratch_reserve(&slot->copies, bytes) : NULL;

    for (int i = slot->start; i < slot->end; i++) {
        const Step *step = &steps[i];
        Buffer buffer = step_buffer(executor, slot, step);
        if (!buffer.bytes && !executor->signals)
            continue;
        if (copy && needs_copy(step)) {
            buffer.address = copy;
            copy += buffer.bytes;
            if (step->kind == STEP_SEND)
                copy_strided(executor, slot, step, buffer.address);
        }
        int request = number * executor->width + i - slot->start;
        (step->kind == STEP_SEND ? wire_send : wire_receive)(&executor->wire, request, step->peer,
                                                             number, buffer);
        slot->open++;
    }
    executor->open += slot->open;
}

/* `copy` holds what the step has received, and the later steps' copies follow it. */
static char *folded_into(const Executor *executor, const Slot *slot, const Step *step, char *copy) {
    const Step *target = step;
    for (; !step_folds_into(step, target); target++)
        copy += needs_copy(target) ? step_buffer(executor, slot, target).bytes : 0;
    return copy + block_offset(executor, slot, step->range.first) -
           block_offset(executor, slot, target->range.first);
}

static void end_round(const Executor *executor, const Slot *slot) {
    char *copy = slot->copies.memory;
    for (int i = slot->start; i < slot->end; i++) {
        const Step *step = &slot->lane->steps[i];
        Buffer own = needs_copy(step) ? step_buffer(executor, slot, step) : (Buffer){0};
        if (!own.bytes)
            continue;
        if (step->into)
            own.address = folded_into(executor, slot, step, copy);
        if (step_folds(step))
            reducer_fold_pair(executor->reducer, own, own, copy, step->kind == STEP_FOLD_RIGHT);
        else if (step->kind == STEP_RECEIVE)
            copy_strided(executor, slot, step, copy);
        copy += own.bytes;
    }
}

/* Goes on until the slot has to wait, or its segment is done. */
static void advance(Executor *executor, Slot *slot) {
    while (slot->open == 0) {
        end_round(executor, slot);
        if (slot->end == slot->lane->count) {
            slot->batch->unfinished--;
            slot->batch = NULL;
            return;
        }
        begin_round(executor, slot);
    }
}

/* Segments that start together share every link and stay together, which is no pipeline. So one
 * waits for the one ahead of it on its lane: in an exchange with a stage inside the node, at the
 * start and until that is halfway; on a tree that goes up and down, until it has come up. */
static bool must_keep_distance(const Executor *executor, size_t segment) {
    const Plan *plan = executor->plan;
    size_t window = executor->pipeline.window, lanes = plan->lanes;
    bool is_tree = plan->blocks == 1;
    if (segment < lanes || plan->depth == 1 || (is_tree ? window <= 2 * lanes : segment >= window))
        return false;
    const Slot *ahead = &executor->slots[(segment - lanes) % window];
    if (!ahead->batch || ahead->segment != segment - lanes)
        return ahead->next <= segment - lanes;
    return is_tree ? ahead->start == 0 : 2 * ahead->end < ahead->lane->count;
}

bool executor_start_segments(Executor *executor) {
    size_t limit =
        LESSER(executor->entered * executor->batch_segments, executor->pipeline.segments);
    bool moved = false;
    for (Slot *slot = executor->slots; slot < executor->slots + executor->pipeline.window; slot++) {
        size_t segment = slot->next;
        if (slot->batch || segment >= limit || must_keep_distance(executor, segment))
            continue;
        Batch *batch = &executor->batches[segment / executor->batch_segments % executor->lag];
        *slot = (Slot){
            segment + executor->pipeline.window,
            segment,
            batch,
            &executor->plan->lane[segment % executor->plan->lanes],
            address_plus(batch->data, (ptrdiff_t)cut_offset(batch->cut, segment - batch->first)),
            cut_bytes(batch->cut, segment - batch->first),
            .copies = slot->copies};
        advance(executor, slot);
        moved = true;
    }
    return moved;
}

/* Only the end of a broadcast may be missing. Anywhere else the ranks disagree on where data goes.
 */
static void take_short(Executor *executor, Slot *slot, size_t bytes) {
    if (!executor->may_be_short || slot->segment + 1 < executor->pipeline.segments) {
        executor->error = executor->error == MPI_SUCCESS ? MPI_ERR_TRUNCATE : executor->error;
        return;
    }
    slot->batch->cut.bytes -= slot->bytes - bytes;
    slot->bytes = bytes;
    executor->was_short = true;
}

bool executor_poll(Executor *executor) {
    Arrival arrival;
    if (!executor->open || !wire_poll(&executor->wire, &arrival))
        return false;
    Slot *slot = &executor->slots[arrival.request / executor->width];
    const Step *step = &slot->lane->steps[slot->start + arrival.request % executor->width];
    if (executor->error == MPI_SUCCESS)
        executor->error = arrival.error;
    if (arrival.bytes < step_buffer(executor, slot, step).bytes)
        take_short(executor, slot, arrival.bytes);
    executor->open--;
    slot->open--;
    advance(executor, slot);
    return true;
}

Batch *executor_next_in(Executor *executor) {
    if (executor->entered == LESSER(executor->left + executor->lag, executor->batch_count))
        return NULL;
    Batch *batch = &executor->batches[executor->entered % executor->lag];
    size_t first = executor->entered * executor->batch_segments;
    *batch = (Batch){first, LESSER(executor->batch_segments, executor->pipeline.segments - first),
                     .room = batch->room};
    return batch;
}

Batch *executor_next_out(Executor *executor) {
    Batch *oldest = &executor->batches[executor->left % executor->lag];
    return executor->left < executor->entered && !oldest->unfinished ? oldest : NULL;
}

void executor_start(Executor *executor, const Communicator *state, uint64_t shape) {
    const Plan *plan = executor->plan;
    size_t window = executor->pipeline.window, each = executor->batch_segments;
    /* A rank near the root of one lane is far from it in another, and must not hold the first up.
     */
    size_t lag = window + (plan->lanes > 1 && plan->blocks == 1 ? plan->lanes * plan->depth : 0);
    executor->batch_count = cut_count((Cut){executor->pipeline.segments, each});
    executor->lag = LESSER(each == 1 ? lag : lag / each + 2, executor->batch_count);
    for (const Lane *lane = plan->lane; lane < plan->lane + plan->lanes; lane++)
        executor->width = GREATER(executor->width, lane_widest_round(lane));
    int requests = (int)window * executor->width;
    size_t cleared = window * sizeof(Slot) + executor->lag * sizeof(Batch);
    executor->slots = memset(reallocate(NULL, cleared + wire_bytes(requests), 1), 0, cleared);
    executor->batches = (Batch *)(executor->slots + window);
    executor->wire = wire_open(state, &state->local, shape, (int)window, requests,
                               executor->batches + executor->lag);
    for (size_t slot = 0; slot < window; slot++)
        executor->slots[slot].next = slot;
}

void executor_free(Executor *executor) {
    for (int slot = 0; slot < executor->pipeline.window; slot++)
        free(executor->slots[slot].copies.memory);
    for (size_t i = 0; i < executor->lag; i++)
        free(executor->batches[i].room.memory);
    free(executor->slots);
}
