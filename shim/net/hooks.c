#include "shim/net/hooks.h"

#include "base/memory.h"
#include "shim/shm/shm.h"

static void note_error(Flow *flow, int error) {
    flow->error = first_error(flow->error, error);
}

static bool leads(const Planned *planned) {
    return !planned->channel || planned->channel->rank == planned->leader;
}

/* A segment's part of `bytes`, in whole elements. */
static size_t part_of(const Flow *flow, const Segment *segment, size_t bytes, size_t *offset) {
    size_t elements = bytes / flow->element_bytes, segments = flow->pipeline.segments;
    size_t each = elements / segments, extra = elements % segments;
    *offset = (segment->index * each + LESSER(segment->index, extra)) * flow->element_bytes;
    return (each + (segment->index < extra)) * flow->element_bytes;
}

static void spread_in_node(Planned *planned, char *data, size_t bytes) {
    Buffer buffer = buffer_plain(data, bytes);
    if (planned->channel)
        note_error(&planned->flow, shm_bcast(planned->channel, &buffer, planned->leader));
}

static void reduce_in_node(Planned *planned, const char *input, char *output, size_t bytes) {
    Reduction reduction = {planned->flow.folder, buffer_plain(input, bytes),
                           buffer_plain(output, bytes)};
    if (planned->channel)
        note_error(&planned->flow, shm_reduce(planned->channel, &reduction, planned->leader));
    else if (input != output && bytes)
        memcpy(output, input, bytes);
}

static void enter_nothing(Flow *flow, Segment *segment) {
    (void)flow, (void)segment;
}

static void enter_barrier(Flow *flow, Segment *segment) {
    (void)segment;
    Planned *planned = (Planned *)flow;
    if (planned->channel)
        shm_barrier(planned->channel, planned->leader);
}

static void leave_barrier(Flow *flow, Segment *segment) {
    (void)segment;
    spread_in_node((Planned *)flow, NULL, 0);
}

static void enter_bcast(Flow *flow, Segment *segment) {
    const Operands *operands = ((Planned *)flow)->operands;
    Buffer buffer = blocks_at(operands->send.number ? &operands->send : &operands->receive, 0);
    size_t offset, bytes = segment->elements = part_of(flow, segment, buffer.bytes, &offset);
    segment->data =
        buffer.layout ? scratch_reserve(&segment->room, bytes) : buffer.address + offset;
    if (buffer.layout && operands->send.number)
        buffer_read(&buffer, offset, bytes, segment->data);
}

static void leave_bcast(Flow *flow, Segment *segment) {
    Planned *planned = (Planned *)flow;
    const Blocks *receive = &planned->operands->receive;
    spread_in_node(planned, segment->data, segment->elements);
    Buffer buffer = receive->number ? blocks_at(receive, 0) : (Buffer){0};
    size_t offset, bytes = part_of(flow, segment, buffer.bytes, &offset);
    if (buffer.layout)
        buffer_write(&buffer, offset, bytes, segment->data);
}

static bool only_sends(const Lane *lane) {
    return lane->count == 0 || (lane->count == 1 && lane->steps->kind == STEP_SEND);
}

static void enter_reduce(Flow *flow, Segment *segment) {
    Planned *planned = (Planned *)flow;
    const Operands *operands = planned->operands;
    size_t offset, bytes = part_of(flow, segment, planned->bytes, &offset);
    char *input = blocks_at(&operands->send, 0).address + offset;
    segment->elements = bytes / flow->element_bytes;
    if (operands->receive.number)
        segment->data = blocks_at(&operands->receive, 0).address + offset;
    else if (only_sends(segment->lane) && !(planned->channel && leads(planned)))
        segment->data = input;
    else
        segment->data = scratch_reserve(&segment->room, bytes);
    reduce_in_node(planned, input, segment->data, bytes);
}

static void leave_allreduce(Flow *flow, Segment *segment) {
    spread_in_node((Planned *)flow, segment->data, segment->elements * flow->element_bytes);
}

size_t share_bytes(const Planned *planned, int rank) {
    return planned->shares ? planned->shares[rank + 1] - planned->shares[rank]
                           : blocks_at(&planned->operands->receive, rank).bytes;
}

/* Gives the segment a slice of every rank's share, in the lane's order, at `data` if that is not
 * NULL. Returns the block of this rank's. */
static int lay_out_shares(Planned *planned, Segment *segment, char *data) {
    size_t table = ((size_t)planned->ranks + 1) * sizeof(size_t), unused;
    size_t most = planned->bytes / planned->flow.pipeline.segments +
                  planned->ranks * planned->flow.element_bytes;
    size_t *offsets = (size_t *)scratch_reserve(&segment->room, table + (data ? 0 : most));
    int own = 0;
    offsets[0] = 0;
    for (int block = 0; block < planned->ranks; block++) {
        int rank = order_rank(segment->lane->order, block);
        own = rank == planned->rank ? block : own;
        offsets[block + 1] =
            offsets[block] + part_of(&planned->flow, segment, share_bytes(planned, rank), &unused);
    }
    segment->offsets = offsets;
    segment->data = data ? data : (char *)offsets + table;
    return own;
}

/* One segment in rank order is the receive buffer itself, if that has no gaps. */
static char *gathered_in_place(const Planned *planned, const Segment *segment) {
    const Blocks *receive = &planned->operands->receive;
    char *start = blocks_at(receive, 0).address, *end = start;
    for (int rank = 0; rank < planned->ranks; rank++) {
        Buffer block = blocks_at(receive, rank);
        if (block.layout || block.address != end || order_rank(segment->lane->order, rank) != rank)
            return NULL;
        end += block.bytes;
    }
    return planned->flow.pipeline.segments == 1 ? start : NULL;
}

static void enter_allgather(Flow *flow, Segment *segment) {
    Planned *planned = (Planned *)flow;
    int own = lay_out_shares(planned, segment, gathered_in_place(planned, segment));
    Buffer input = blocks_at(&planned->operands->send, 0);
    size_t offset, bytes = part_of(flow, segment, share_bytes(planned, planned->rank), &offset);
    Buffer slice = buffer_plain(segment->data + segment->offsets[own], bytes);
    note_error(flow, truncated_unless(input.bytes <= share_bytes(planned, planned->rank)));
    if (offset < input.bytes && slice.address != input.address)
        buffer_read(&input, offset, LESSER(bytes, input.bytes - offset), slice.address);
    if (planned->channel) {
        Blocks slices = blocks_between(
            segment->data, segment->offsets + own - planned->channel->rank, planned->channel->size);
        note_error(flow, shm_gather(planned->channel, &slice, &slices, planned->leader));
    }
}

static void leave_allgather(Flow *flow, Segment *segment) {
    Planned *planned = (Planned *)flow;
    spread_in_node(planned, segment->data, segment->offsets[planned->ranks]);
    for (int block = 0; block < planned->ranks; block++) {
        Buffer output =
            blocks_at(&planned->operands->receive, order_rank(segment->lane->order, block));
        size_t offset, bytes = part_of(flow, segment, output.bytes, &offset);
        const char *slice = segment->data + segment->offsets[block];
        if (slice != output.address)
            buffer_write(&output, offset, bytes, slice);
    }
}

static void enter_reduce_scatter(Flow *flow, Segment *segment) {
    Planned *planned = (Planned *)flow;
    Buffer input = blocks_at(&planned->operands->send, 0);
    segment->own = lay_out_shares(planned, segment, NULL);
    for (int block = 0; block < planned->ranks; block++) {
        int rank = order_rank(segment->lane->order, block);
        size_t offset, bytes = part_of(flow, segment, share_bytes(planned, rank), &offset);
        buffer_read(&input, planned->shares[rank] + offset, bytes,
                    segment->data + segment->offsets[block]);
    }
    reduce_in_node(planned, segment->data, segment->data, segment->offsets[planned->ranks]);
}

static void leave_reduce_scatter(Flow *flow, Segment *segment) {
    Planned *planned = (Planned *)flow;
    Channel *channel = planned->channel;
    const size_t *offsets = segment->offsets + segment->own;
    if (channel) {
        Blocks slices = blocks_between(segment->data, offsets - channel->rank, channel->size);
        Blocks own = blocks_between(segment->data, offsets, 1);
        note_error(flow, shm_deal(channel, &slices, &own, planned->leader, leads(planned)));
    }
    Buffer output = blocks_at(&planned->operands->receive, 0);
    size_t offset, bytes = part_of(flow, segment, output.bytes, &offset);
    buffer_write(&output, offset, bytes, segment->data + *offsets);
}

static void enter_alltoall(Flow *flow, Segment *segment) {
    Planned *planned = (Planned *)flow;
    size_t offset, bytes = part_of(flow, segment, planned->operands->bytes, &offset);
    segment->elements = bytes * flow->plan->blocks;
    segment->data = scratch_reserve(&segment->room, segment->elements);
    for (int block = 0; block < planned->ranks; block++) {
        Buffer input = blocks_at(flow->send, order_rank(segment->lane->order, block));
        note_error(flow, truncated_unless(input.bytes <= planned->operands->bytes));
        if (offset < input.bytes)
            buffer_read(&input, offset, LESSER(bytes, input.bytes - offset),
                        segment->data + block * bytes);
    }
}

static void leave_alltoall(Flow *flow, Segment *segment) {
    Planned *planned = (Planned *)flow;
    size_t offset, bytes = part_of(flow, segment, planned->operands->bytes, &offset);
    for (int block = 0; block < planned->ranks; block++) {
        Buffer output = blocks_at(flow->receive, order_rank(segment->lane->result_order, block));
        buffer_write(&output, offset, bytes, segment->data + block * bytes);
    }
}

/* A direct plan has no step for a rank's own block. */
static void leave_direct(Flow *flow, Segment *segment) {
    (void)segment;
    int rank = flow->state->rank;
    if (!flow->send->number || !flow->receive->number)
        return;
    Buffer from = blocks_at(flow->send, flow->send->number > 1 ? rank : 0);
    Buffer to = blocks_at(flow->receive, flow->receive->number > 1 ? rank : 0);
    note_error(flow, truncated_unless(buffer_copy(&to, &from, 0, from.bytes)));
}

static const struct {
    unsigned collectives;
    void (*enter)(Flow *, Segment *), (*leave)(Flow *, Segment *);
} HOOKS[] = {
    {ONLY(BCAST), enter_bcast, leave_bcast},
    {ONLY(REDUCE), enter_reduce, enter_nothing},
    {ONLY(ALLREDUCE), enter_reduce, leave_allreduce},
    {ONLY(BARRIER), enter_barrier, leave_barrier},
    {ALLGATHERS, enter_allgather, leave_allgather},
    {REDUCE_SCATTERS, enter_reduce_scatter, leave_reduce_scatter},
    {ONLY(ALLTOALL), enter_alltoall, leave_alltoall},
};

void hooks_install(Planned *planned) {
    Flow *flow = &planned->flow;
    flow->enter = enter_nothing;
    flow->leave = leave_direct;
    for (int i = 0; i < LENGTH(HOOKS) && !flow->plan->direct; i++) {
        if (collective_in(planned->operands->collective, HOOKS[i].collectives)) {
            flow->enter = HOOKS[i].enter;
            flow->leave = HOOKS[i].leave;
        }
    }
}
