#include "policies/segments.h"

#include "topo/memory.h"

enum {
    LANES_FROM_BYTES = 8 << 10,
    /* What a link could have carried in the time that one more message costs. */
    TORUS_MESSAGE_BYTES = 2 << 10,
    SWITCH_MESSAGE_BYTES = 8 << 10,
    /* Below the size at which TCP and most fabrics wait for the receiver before they send. */
    EAGER_BYTES = 32 << 10,
    SEGMENT_MAX_BYTES = 8 << 20,
};

Parameters parameters_for_size(const Parameters *given, size_t bytes) {
    Parameters parameters = *given;
    if (!parameters.lanes && bytes < LANES_FROM_BYTES)
        parameters.lanes = 1;
    return parameters;
}

/* A pipeline of depth d takes (bytes / s + d - 1) * (s + cost), least at s*s = bytes*cost/(d-1). */
static size_t segment_bytes(const Task *task, const Plan *plan, size_t lane_bytes) {
    size_t most = LESSER((size_t)EAGER_BYTES * plan->blocks, SEGMENT_MAX_BYTES);
    if (plan->depth == 1 || plan->blocks > 1)
        return most;
    size_t cost = task->topology->torus.axes ? TORUS_MESSAGE_BYTES : SWITCH_MESSAGE_BYTES;
    size_t segment = 1024;
    while (segment < most && 2 * segment * segment < lane_bytes / (plan->depth - 1) * cost)
        segment *= 2;
    return segment;
}

Pipeline pipeline_choose(const Task *task, const Plan *plan, size_t bytes, size_t pieces) {
    size_t lanes = plan->lanes, segment = task->parameters.segment, segments;
    if (segment) {
        segments = (bytes + segment - 1) / segment;
    } else {
        /* Every lane gets the same number. */
        size_t lane_bytes = (bytes + lanes - 1) / lanes;
        segment = segment_bytes(task, plan, lane_bytes);
        segments = (lane_bytes + segment - 1) / segment * lanes;
    }
    segments = GREATER(LESSER(segments, pieces), 1);

    /* A leaf of a tree that goes up and down holds its segment for the whole round trip. */
    size_t each = task->collective == ALLREDUCE && plan->blocks == 1 ? plan->depth + 1 : 2;
    size_t window = LESSER(each * lanes, WINDOW_MAX);
    return (Pipeline){.segments = segments, .window = (int)LESSER(window, segments)};
}
