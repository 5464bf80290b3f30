#include "policies/segments.h"

#include "base/memory.h"

enum {
    LANES_FROM_BYTES = 2 << 10,
    /* What a link could have carried in the time that one more message costs. */
    TORUS_MESSAGE_BYTES = 1 << 10,
    SWITCH_MESSAGE_BYTES = 4 << 10,
    /* Below the size at which TCP and most fabrics wait for the receiver before they send. */
    EAGER_BYTES = 32 << 10,
    /* Up to this size, a send is over as soon as it is posted. */
    BUFFERED_BYTES = 16 << 10,
    EXCHANGE_SEGMENTS = 8,
    SEGMENT_MAX_BYTES = 4 << 20,
};

Parameters parameters_for_size(const Parameters *given, size_t bytes) {
    Parameters parameters = *given;
    if (!parameters.lanes && bytes < LANES_FROM_BYTES)
        parameters.lanes = 1;
    return parameters;
}

static size_t message_cost(const Task *task) {
    return task->topology->torus.axes ? TORUS_MESSAGE_BYTES : SWITCH_MESSAGE_BYTES;
}

/* A pipeline of depth d takes (bytes / s + d - 1) * (s + cost), least at s*s = bytes*cost/(d-1). */
static size_t tree_segment_bytes(const Task *task, const Plan *plan, size_t lane_bytes) {
    if (plan->depth == 1)
        return EAGER_BYTES;
    size_t segment = 1024, square = lane_bytes / (plan->depth - 1) * message_cost(task);
    while (segment < EAGER_BYTES && 2 * segment * segment < square)
        segment *= 2;
    return segment;
}

/* An exchange cuts each segment up again, and keeps the links busy by itself. It needs a few
 * segments only where a stage inside the nodes can overlap with it. */
static size_t exchange_segment_bytes(const Task *task, const Plan *plan, size_t lane_bytes) {
    bool staged = plan->depth > 1;
    size_t shares = staged ? task->topology->nodes : plan->blocks;
    size_t most = LESSER(BUFFERED_BYTES * shares, SEGMENT_MAX_BYTES);
    size_t least = message_cost(task) * shares;
    return staged ? LESSER(most, GREATER(lane_bytes / EXCHANGE_SEGMENTS, least)) : most;
}

/* Segments in flight on one lane. They share its links, so more than it takes to keep those busy
 * only makes each arrive later. */
static size_t lane_window(const Task *task, const Plan *plan, size_t segment) {
    if (plan->blocks > 1)
        return 4;
    /* A leaf of a tree that goes up and down holds its segment for the whole round trip. */
    if (task->collective == ALLREDUCE)
        return plan->depth + 1;
    return plan->lanes > 1 && segment <= BUFFERED_BYTES ? 1 : 2;
}

Pipeline pipeline_choose(const Task *task, const Plan *plan, size_t bytes, size_t pieces) {
    size_t lanes = plan->lanes, segment = task->parameters.segment, segments;
    if (segment) {
        segments = (bytes + segment - 1) / segment;
    } else {
        /* Every lane gets the same number. */
        size_t lane_bytes = (bytes + lanes - 1) / lanes;
        segment = plan->blocks > 1 ? exchange_segment_bytes(task, plan, lane_bytes)
                                   : tree_segment_bytes(task, plan, lane_bytes);
        segments = (lane_bytes + segment - 1) / segment * lanes;
    }
    segments = GREATER(LESSER(segments, pieces), 1);

    size_t each = lane_window(task, plan, segment);
    size_t window = LESSER(each * lanes, WINDOW_MAX);
    return (Pipeline){.segments = segments, .window = (int)LESSER(window, segments)};
}
