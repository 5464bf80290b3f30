#include "policies/segments.h"

#include "base/memory.h"
#include "policies/groups.h"

enum {
    LANES_FROM_BYTES = 2 << 10,
    /* What a link could have carried in the time that one more message costs. */
    TORUS_MESSAGE_BYTES = 1 << 10,
    SWITCH_MESSAGE_BYTES = 4 << 10,
    /* Below the size at which TCP and most fabrics wait for the receiver before they send. */
    EAGER_BYTES = 32 << 10,
    LONG_MESSAGE_BYTES = 60 << 10, /* the same, for TCP alone */
    /* Up to this size, a send is over as soon as it is posted. */
    BUFFERED_BYTES = 16 << 10,
    EXCHANGE_SEGMENTS = 8,
    FEW_NODES = 16,
    SEGMENT_MAX_BYTES = 4 << 20,
    /* For the segments in flight, and the copies that they are folded from. */
    SCRATCH_BYTES = 24 << 20,
    /* Less than this from each rank of a large node is not worth a step in shared memory. */
    NODE_PIECE_BYTES = 8 << 10,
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
    /* A leader's scratch blocks are its own affair, and must not change the cut. */
    size_t shares = staged ? task->topology->nodes : LESSER(plan->blocks, task->topology->ranks);
    /* Among few nodes, messages and steps inside a node cost more than their overlap gains. */
    bool is_small = !task->topology->torus.axes && task->topology->nodes <= FEW_NODES;
    /* Left whole, it needs no copy beside the program's buffer either. */
    if (is_small && collective_in(task->collective, ALLGATHERS))
        return SCRATCH_BYTES;
    size_t most =
        LESSER((is_small ? LONG_MESSAGE_BYTES : BUFFERED_BYTES) * shares, SEGMENT_MAX_BYTES);
    size_t least = (is_small ? EAGER_BYTES : message_cost(task)) * shares;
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

static int widest_fan(const Task *task) {
    int widest = PLAN_FAN;
    for (int round = 0; round < RADIX_MAX_ROUNDS && task->parameters.radix[round]; round++)
        widest = GREATER(widest, task->parameters.radix[round]);
    return widest;
}

/* The most scratch that a rank needs for a segment, in segments. */
static size_t scratch_factor(const Task *task, const Plan *plan, const Load *load) {
    if (task->collective == ALLTOALL)
        return 2 + 4 * (size_t)load->largest_node;
    if (collective_in(task->collective, ALLGATHERS))
        return 1;
    bool folds_children = plan->blocks == 1 && collective_has(task->collective, REDUCES);
    return folds_children ? LESSER(task->topology->ranks, widest_fan(task) + 1) : 2;
}

static size_t default_segment_bytes(const Task *task, const Plan *plan, const Load *load) {
    size_t lane_bytes = (load->bytes + plan->lanes - 1) / plan->lanes;
    if (plan->blocks == 1)
        return tree_segment_bytes(task, plan, lane_bytes);
    size_t segment = exchange_segment_bytes(task, plan, lane_bytes);
    if (load->largest_node > GROUP_MAX_SUBGROUPS && load->longest_share < load->bytes)
        segment = GREATER(segment, (size_t)task->topology->ranks * NODE_PIECE_BYTES);
    return segment;
}

/* A round length, so that ranks whose messages differ by a few bytes still cut them alike. */
static Cut cut_roundly(const Load *load, size_t parts) {
    Cut cut = cut_into(load->longest_share, load->element_bytes, parts);
    size_t unit = 1;
    while (load->element_bytes == 1 && 4 * parts * unit <= cut.length)
        unit *= 2;
    cut.length = (cut.length + unit - 1) / unit * unit;
    return cut;
}

Pipeline pipeline_choose(const Task *task, const Plan *plan, const Load *load) {
    size_t named = task->parameters.segment, lanes = plan->lanes, bytes = load->bytes;
    size_t segment = named ? named : default_segment_bytes(task, plan, load);
    size_t window = LESSER(lane_window(task, plan, segment) * lanes, WINDOW_MAX);
    size_t factor = scratch_factor(task, plan, load);
    if (bytes * factor > SCRATCH_BYTES)
        segment = LESSER(segment, GREATER(SCRATCH_BYTES / factor / window, 1));

    /* Unless the user names the size, every lane gets the same number. */
    size_t round = named ? 1 : lanes,
           parts = (bytes + round * segment - 1) / (round * segment) * round;
    Cut cut = cut_roundly(load, GREATER(parts, 1));
    if (named && load->longest_share == bytes)
        cut.length = GREATER(segment / load->element_bytes, 1) * load->element_bytes;
    size_t segments = cut_count(cut);
    return (Pipeline){.segments = segments, .window = (int)LESSER(window, segments), .cut = cut};
}
