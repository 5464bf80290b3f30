#include "shim/engine/stages.h"

#include "base/memory.h"

static bool leads(const Staging *staging) {
    return !staging->channel || staging->channel->rank == staging->leader;
}

static const Lane *lane_of(const Staging *staging, const Batch *batch) {
    const Plan *plan = staging->executor.plan;
    return &plan->lane[batch->first % plan->lanes];
}

/* Starts a collective that is rooted at the node's leader, if there is shared memory to do it. */
static void start_in_node(Staging *staging, Collective collective, Blocks send, Blocks receive,
                          size_t bytes) {
    if (!staging->channel)
        return;
    const Team *team = staging->state->local.team;
    const Choice *passed = NULL;
    const Choice *choice = menu_choose(&team->node_menu, collective, bytes, 0, &passed);
    staging->node_send = send;
    staging->node_receive = receive;
    node_start(&staging->node, staging->channel,
               &(NodeTask){collective, staging->leader, .send = &staging->node_send,
                           .receive = &staging->node_receive,
                           .reducer = &staging->operands->op.reducer, .roles = &team->by_location,
                           .algorithm = choice->parameters.algorithm, .salt = staging->salt});
    staging->node_is_busy = true;
}

static void spread_in_node(Staging *staging, Buffer buffer) {
    start_in_node(staging, BCAST, blocks_of(buffer), blocks_of(buffer), buffer.bytes);
}

static void enter_barrier(Staging *staging, Batch *batch) {
    (void)batch;
    start_in_node(staging, BARRIER, (Blocks){0}, (Blocks){0}, 0);
}

static void spread_data(Staging *staging, Batch *batch) {
    size_t bytes = batch->offsets ? batch->offsets[staging->state->size] : batch->cut.bytes;
    spread_in_node(staging, buffer_plain(batch->data, bytes));
}

/* Broadcast, reduce and allreduce: a batch is a stretch of the message. */

static size_t stretch_offset(const Staging *staging, const Batch *batch) {
    return cut_offset(staging->executor.pipeline.cut, batch->first);
}

static size_t measure_stretch(const Staging *staging, Batch *batch) {
    Cut whole = staging->executor.pipeline.cut;
    size_t offset = stretch_offset(staging, batch);
    batch->cut = (Cut){cut_offset(whole, batch->first + batch->unfinished) - offset, whole.length};
    return offset;
}

static void enter_bcast(Staging *staging, Batch *batch) {
    const Operands *operands = staging->operands;
    Buffer buffer = blocks_at(operands->send.number ? &operands->send : &operands->receive, 0);
    size_t offset = measure_stretch(staging, batch), bytes = batch->cut.bytes;
    batch->data = buffer.map ? scratch_reserve(&batch->room, bytes) : buffer.address + offset;
    if (buffer.map && operands->send.number)
        buffer_read(&buffer, offset, bytes, batch->data);
}

static void leave_stretch(Staging *staging, Batch *batch) {
    const Blocks *receive = &staging->operands->receive;
    Buffer buffer = receive->number ? blocks_at(receive, 0) : (Buffer){0};
    size_t bytes = leads(staging) ? batch->cut.bytes
                                  : LESSER(staging->node.broadcast.offset, batch->cut.bytes);
    if (buffer.map)
        buffer_write(&buffer, stretch_offset(staging, batch), bytes, batch->data);
}

static bool only_sends(const Lane *lane) {
    return lane->count == 0 || (lane->count == 1 && lane->steps->kind == STEP_SEND);
}

static void enter_reduce(Staging *staging, Batch *batch) {
    const Operands *operands = staging->operands;
    size_t offset = measure_stretch(staging, batch), bytes = batch->cut.bytes;
    Buffer whole = blocks_at(&operands->send, 0), input = buffer_part(&whole, offset, bytes);
    Buffer output = operands->receive.number ? blocks_at(&operands->receive, 0) : (Buffer){0};
    bool is_unchanged = staging->channel ? !leads(staging) : only_sends(lane_of(staging, batch));
    if (operands->receive.number && !output.map)
        batch->data = output.address + offset;
    else if (!operands->receive.number && is_unchanged && (staging->channel || !input.map))
        batch->data = input.address;
    else
        batch->data = scratch_reserve(&batch->room, bytes);
    Buffer data = buffer_plain(batch->data, bytes);
    if (!staging->channel)
        buffer_copy(&data, &input, 0, bytes);
    start_in_node(staging, REDUCE, blocks_of(input), blocks_of(data), bytes);
}

/* The others: a batch is one segment, with a slice of every rank's share in the lane's order. */

size_t share_bytes(const Staging *staging, int rank) {
    return staging->shares ? staging->shares[rank + 1] - staging->shares[rank]
                           : blocks_at(&staging->operands->receive, rank).bytes;
}

static Cut share_cut(const Staging *staging, size_t bytes) {
    const Executor *executor = &staging->executor;
    if (executor->pipeline.segments == 1)
        return (Cut){bytes, bytes};
    return cut_into(bytes, executor->reducer ? executor->reducer->element_bytes : 1,
                    executor->pipeline.segments);
}

static int own_block(const Staging *staging, const Batch *batch) {
    const int *order = lane_of(staging, batch)->order;
    int block = order ? 0 : staging->state->rank;
    while (order_rank(order, block) != staging->state->rank)
        block++;
    return block;
}

/* The data goes to `data` if that is not NULL. */
static void lay_out_shares(Staging *staging, Batch *batch, char *data) {
    const Executor *executor = &staging->executor;
    int ranks = staging->state->size;
    size_t table = ((size_t)ranks + 2) / 2 * 2 * sizeof(size_t);
    size_t most = staging->bytes / executor->pipeline.segments +
                  ranks * (executor->reducer ? executor->reducer->element_bytes : 1);
    size_t *offsets = (size_t *)scratch_reserve(&batch->room, table + (data ? 0 : most));
    offsets[0] = 0;
    for (int block = 0; block < ranks; block++) {
        size_t bytes = share_bytes(staging, order_rank(lane_of(staging, batch)->order, block));
        offsets[block + 1] = offsets[block] + cut_bytes(share_cut(staging, bytes), batch->first);
    }
    batch->offsets = offsets;
    batch->data = data ? data : (char *)offsets + table;
}

/* The blocks of the ranks of this node, and this rank's own. */
static Blocks node_slices(const Staging *staging, const Batch *batch, Blocks *own) {
    const size_t *offsets = batch->offsets + own_block(staging, batch);
    *own = blocks_between(batch->data, offsets, 1);
    if (!staging->channel)
        return *own;
    return blocks_between(batch->data, offsets - staging->channel->rank, staging->channel->size);
}

/* One segment in rank order is the receive buffer itself, if that has no gaps. */
static char *gathered_in_place(const Staging *staging, const Batch *batch) {
    const Blocks *receive = &staging->operands->receive;
    char *start = blocks_at(receive, 0).address, *end = start;
    for (int rank = 0; rank < receive->number; rank++) {
        Buffer block = blocks_at(receive, rank);
        if (block.map || block.address != end ||
            order_rank(lane_of(staging, batch)->order, rank) != rank)
            return NULL;
        end += block.bytes;
    }
    return staging->executor.pipeline.segments == 1 ? start : NULL;
}

static void enter_allgather(Staging *staging, Batch *batch) {
    lay_out_shares(staging, batch, gathered_in_place(staging, batch));
    Blocks own, slices = node_slices(staging, batch, &own);
    Buffer input = blocks_at(&staging->operands->send, 0),
           slice = buffer_between(own.base, own.offsets);
    Cut cut = share_cut(staging, share_bytes(staging, staging->state->rank));
    size_t offset = cut_offset(cut, batch->first);
    if (input.bytes > cut.bytes)
        staging->faults |= FAULT_TRUNCATED;
    if (slice.address != input.address)
        buffer_read(&input, offset, buffer_clip(&input, offset, slice.bytes), slice.address);
    start_in_node(staging, GATHER, own, slices, slice.bytes);
}

static void leave_allgather(Staging *staging, Batch *batch) {
    const Blocks *receive = &staging->operands->receive;
    for (int block = 0; block < receive->number; block++) {
        Buffer output = blocks_at(receive, order_rank(lane_of(staging, batch)->order, block));
        Cut cut = share_cut(staging, output.bytes);
        const char *slice = batch->data + batch->offsets[block];
        if (slice != output.address)
            buffer_write(&output, cut_offset(cut, batch->first), cut_bytes(cut, batch->first),
                         slice);
    }
}

static void enter_reduce_scatter(Staging *staging, Batch *batch) {
    Buffer input = blocks_at(&staging->operands->send, 0);
    int ranks = staging->state->size;
    lay_out_shares(staging, batch, NULL);
    for (int block = 0; block < ranks; block++) {
        int rank = order_rank(lane_of(staging, batch)->order, block);
        Cut cut = share_cut(staging, share_bytes(staging, rank));
        buffer_read(&input, staging->shares[rank] + cut_offset(cut, batch->first),
                    cut_bytes(cut, batch->first), batch->data + batch->offsets[block]);
    }
    Blocks all = blocks_of(buffer_plain(batch->data, batch->offsets[ranks]));
    start_in_node(staging, REDUCE, all, all, batch->offsets[ranks]);
}

static void spread_reduce_scatter(Staging *staging, Batch *batch) {
    Blocks own, slices = node_slices(staging, batch, &own);
    start_in_node(staging, SCATTER, slices, own, buffer_between(own.base, own.offsets).bytes);
}

static void leave_reduce_scatter(Staging *staging, Batch *batch) {
    Buffer output = blocks_at(&staging->operands->receive, 0);
    Cut cut = share_cut(staging, output.bytes);
    buffer_write(&output, cut_offset(cut, batch->first), cut_bytes(cut, batch->first),
                 batch->data + batch->offsets[own_block(staging, batch)]);
}

static void enter_alltoall(Staging *staging, Batch *batch) {
    Cut cut = share_cut(staging, staging->operands->bytes);
    size_t offset = cut_offset(cut, batch->first), bytes = cut_bytes(cut, batch->first);
    batch->cut.length = batch->cut.bytes = bytes * staging->executor.plan->blocks;
    batch->data = scratch_reserve(&batch->room, batch->cut.bytes);
    for (int block = 0; block < staging->state->size; block++) {
        Buffer input =
            blocks_at(&staging->operands->send, order_rank(lane_of(staging, batch)->order, block));
        if (input.bytes > cut.bytes)
            staging->faults |= FAULT_TRUNCATED;
        buffer_read(&input, offset, buffer_clip(&input, offset, bytes),
                    batch->data + block * bytes);
    }
}

static void leave_alltoall(Staging *staging, Batch *batch) {
    Cut cut = share_cut(staging, staging->operands->bytes);
    size_t bytes = cut_bytes(cut, batch->first);
    for (int block = 0; block < staging->state->size; block++) {
        Buffer output = blocks_at(&staging->operands->receive,
                                  order_rank(lane_of(staging, batch)->result_order, block));
        buffer_write(&output, cut_offset(cut, batch->first), bytes, batch->data + block * bytes);
    }
}

const Stages *stages_of(Collective collective) {
    static const struct {
        unsigned collectives;
        Stages stages;
    } table[] = {
        {ONLY(BCAST), {enter_bcast, spread_data, leave_stretch}},
        {ONLY(REDUCE) | SCANS, {enter_reduce, NULL, leave_stretch}},
        {ONLY(ALLREDUCE), {enter_reduce, spread_data, leave_stretch}},
        {ONLY(BARRIER), {enter_barrier, spread_data, NULL}},
        {ALLGATHERS, {enter_allgather, spread_data, leave_allgather}},
        {REDUCE_SCATTERS, {enter_reduce_scatter, spread_reduce_scatter, leave_reduce_scatter}},
        {ALL_COLLECTIVES, {enter_alltoall, NULL, leave_alltoall}},
    };
    int row = 0;
    while (!collective_in(collective, table[row].collectives))
        row++;
    return &table[row].stages;
}
