#include "shim/net/executor.h"

#include "base/memory.h"
#include "shim/job.h"
#include "shim/net/wire.h"

#include <stdlib.h>

/* Slot s of a window of W carries segments s, s + W, s + 2W... one after the other. */
typedef struct {
    size_t next;
    Segment *segment;     /* NULL while the slot is idle */
    int start, end, open; /* the steps of the round, and how many have not ended */
    Scratch copies;       /* of what is to be folded, and of strided ranges */
} Slot;

typedef struct {
    Flow *flow;
    Slot *slots;
    int width; /* requests for each slot */
    MPI_Request *requests;
    /* Segments from `left` to `entered` are between their hooks; there are at most `lag`. */
    Segment *segments;
    size_t left, entered, lag;
} Executor;

char *scratch_reserve(Scratch *scratch, size_t bytes) {
    if (bytes > scratch->capacity || !scratch->memory) {
        free(scratch->memory);
        *scratch = (Scratch){reallocate(NULL, bytes, 1), bytes};
    }
    return scratch->memory;
}

static size_t block_offset(const Flow *flow, const Segment *segment, int block) {
    if (segment->offsets)
        return segment->offsets[block];
    return segment->elements * block / flow->plan->blocks * flow->element_bytes;
}

static Buffer blocks_from(const Flow *flow, const Segment *segment, int first, int count) {
    size_t offset = block_offset(flow, segment, first);
    return buffer_plain(address_plus(segment->data, (MPI_Aint)offset),
                        block_offset(flow, segment, first + count) - offset);
}

/* Where a step's data is or goes. For a strided range, whose blocks are equal, only the length
 * counts. */
static Buffer step_buffer(const Flow *flow, const Segment *segment, const Step *step) {
    const Range *range = &step->range;
    if (flow->plan->direct)
        return blocks_at(step->kind == STEP_SEND ? flow->send : flow->receive, range->first);
    return blocks_from(flow, segment, range->run ? 0 : range->first, range->count);
}

static bool needs_copy(const Step *step) {
    return step_folds(step) || step->range.run;
}

static void copy_strided(const Flow *flow, const Segment *segment, const Step *step, char *packed) {
    const Range *range = &step->range;
    for (int i = 0; i < range->count; i += range->run) {
        Buffer run =
            blocks_from(flow, segment, range_block(range, i), LESSER(range->run, range->count - i));
        if (step->kind == STEP_SEND)
            buffer_read(&run, 0, run.bytes, packed);
        else
            buffer_write(&run, 0, run.bytes, packed);
        packed += run.bytes;
    }
}

static void begin_round(Executor *executor, Slot *slot) {
    const Flow *flow = executor->flow;
    const Segment *segment = slot->segment;
    const Step *steps = segment->lane->steps;
    int number = (int)(slot - executor->slots);
    size_t bytes = 0;
    slot->start = slot->end;
    slot->end = lane_round_end(segment->lane, slot->start);
    for (int i = slot->start; i < slot->end; i++)
        bytes += needs_copy(&steps[i]) ? step_buffer(flow, segment, &steps[i]).bytes : 0;
    char *copy = bytes ? scratch_reserve(&slot->copies, bytes) : NULL;

    MPI_Request *requests = executor->requests + (size_t)number * executor->width;
    for (const Step *step = steps + slot->start; step < steps + slot->end; step++) {
        Buffer buffer = step_buffer(flow, segment, step);
        if (!buffer.bytes && !flow->signals)
            continue;
        if (copy && needs_copy(step)) {
            buffer.address = copy;
            copy += buffer.bytes;
            if (step->kind == STEP_SEND)
                copy_strided(flow, segment, step, buffer.address);
        }
        const Side *side = &flow->state->local;
        requests[slot->open++] =
            step->kind == STEP_SEND
                ? wire_send(side, step->peer, number, buffer)
                : wire_receive(side, step->peer, flow->state->address, number, buffer);
    }
}

static void end_round(const Flow *flow, const Slot *slot) {
    const Step *steps = slot->segment->lane->steps;
    char *copy = slot->copies.memory;
    for (int i = slot->start; i < slot->end; i++) {
        const Step *step = &steps[i];
        Buffer own = needs_copy(step) ? step_buffer(flow, slot->segment, step) : (Buffer){0};
        if (!own.bytes)
            continue;
        if (step->kind == STEP_FOLD_LEFT)
            fold(flow->folder, own.address, copy, own.address, own.bytes);
        else if (step->kind == STEP_FOLD_RIGHT)
            fold(flow->folder, own.address, own.address, copy, own.bytes);
        else if (step->kind == STEP_RECEIVE)
            copy_strided(flow, slot->segment, step, copy);
        copy += own.bytes;
    }
}

/* Goes on until the slot has to wait, or its segment is done. */
static void advance(Executor *executor, Slot *slot) {
    while (slot->open == 0) {
        end_round(executor->flow, slot);
        if (slot->end == slot->segment->lane->count) {
            slot->segment->done = true;
            slot->segment = NULL;
            return;
        }
        begin_round(executor, slot);
    }
}

static void enter_before(Executor *executor, size_t end) {
    Flow *flow = executor->flow;
    for (; executor->entered < end; executor->entered++) {
        Segment *segment = &executor->segments[executor->entered % executor->lag];
        *segment = (Segment){.index = executor->entered,
                             .lane = &flow->plan->lane[executor->entered % flow->plan->lanes],
                             .room = segment->room};
        flow->enter(flow, segment);
    }
}

/* Segments that start together share every link and stay together, which is no pipeline. So one
 * waits for the one ahead of it on its lane: in an exchange with a stage inside the node, at the
 * start and until that is halfway; on a tree that goes up and down, until it has come up. */
static bool must_keep_distance(const Executor *executor, size_t index) {
    const Flow *flow = executor->flow;
    const Plan *plan = flow->plan;
    size_t window = flow->pipeline.window, lanes = plan->lanes;
    bool is_tree = plan->blocks == 1;
    if (index < lanes || plan->depth == 1 || (is_tree ? window <= 2 * lanes : index >= window))
        return false;
    const Slot *ahead = &executor->slots[(index - lanes) % window];
    if (!ahead->segment || ahead->segment->index != index - lanes)
        return ahead->next <= index - lanes;
    return is_tree ? ahead->start == 0 : 2 * ahead->end < ahead->segment->lane->count;
}

/* Starts what can be started and lets the oldest segment leave. Returns whether anything moved. */
static bool turn(Executor *executor) {
    Flow *flow = executor->flow;
    size_t limit = LESSER(executor->left + executor->lag, flow->pipeline.segments);
    bool moved = false;
    for (Slot *slot = executor->slots; slot < executor->slots + flow->pipeline.window; slot++) {
        if (slot->segment || slot->next >= limit || must_keep_distance(executor, slot->next))
            continue;
        enter_before(executor, slot->next + 1);
        slot->segment = &executor->segments[slot->next % executor->lag];
        slot->next += flow->pipeline.window;
        slot->start = slot->end = 0;
        advance(executor, slot);
        moved = true;
    }
    Segment *oldest = &executor->segments[executor->left % executor->lag];
    if (executor->left == executor->entered || !oldest->done)
        return moved;
    enter_before(executor, limit);
    flow->leave(flow, oldest);
    executor->left++;
    return true;
}

/* Open MPI frees every request that has failed, not only the one that it names. */
static void recover(Executor *executor, int error) {
    Flow *flow = executor->flow;
    flow->error = flow->error == MPI_SUCCESS ? error : flow->error;
    for (int number = 0; number < flow->pipeline.window; number++) {
        Slot *slot = &executor->slots[number];
        slot->open = 0;
        for (int i = 0; i < executor->width; i++)
            slot->open += executor->requests[number * executor->width + i] != MPI_REQUEST_NULL;
        if (slot->segment)
            advance(executor, slot);
    }
}

static void await_any(Executor *executor) {
    int index = MPI_UNDEFINED;
    int error = PMPI_Waitany(executor->flow->pipeline.window * executor->width, executor->requests,
                             &index, MPI_STATUS_IGNORE);
    if (index < 0)
        job_require(error == MPI_SUCCESS ? MPI_ERR_INTERN : error);
    executor->requests[index] = MPI_REQUEST_NULL;
    Slot *slot = &executor->slots[index / executor->width];
    slot->open--;
    if (error == MPI_SUCCESS)
        advance(executor, slot);
    else
        recover(executor, error);
}

static int widest_round(const Plan *plan) {
    int widest = 1;
    for (const Lane *lane = plan->lane; lane < plan->lane + plan->lanes; lane++)
        for (int start = 0, end; start < lane->count; start = end)
            end = lane_round_end(lane, start), widest = GREATER(widest, end - start);
    return widest;
}

void executor_run(Flow *flow) {
    const Plan *plan = flow->plan;
    size_t window = flow->pipeline.window;
    /* A rank near the root of one lane is far from it in another, and must not hold the first up.
     */
    size_t lag = window + (plan->lanes > 1 && plan->blocks == 1 ? plan->lanes * plan->depth : 0);
    Executor executor = {
        .flow = flow, .width = widest_round(plan), .lag = LESSER(lag, flow->pipeline.segments)};
    size_t requests = window * executor.width;
    executor.slots = allocate(1, window * sizeof(Slot) + executor.lag * sizeof(Segment) +
                                     requests * sizeof(MPI_Request));
    executor.segments = (Segment *)(executor.slots + window);
    executor.requests = (MPI_Request *)(executor.segments + executor.lag);
    for (size_t i = 0; i < requests; i++)
        executor.requests[i] = MPI_REQUEST_NULL;
    for (size_t slot = 0; slot < window; slot++)
        executor.slots[slot].next = slot;

    while (executor.left < flow->pipeline.segments)
        if (!turn(&executor))
            await_any(&executor);

    for (size_t slot = 0; slot < window; slot++)
        free(executor.slots[slot].copies.memory);
    for (size_t i = 0; i < executor.lag; i++)
        free(executor.segments[i].room.memory);
    free(executor.slots);
}
