#include "shim/operands.h"

/* False if the side, which has `number` blocks on this rank, is not valid. */
static bool read_side(Blocks *blocks, const Call *call, const Arguments *arguments, int number,
                      bool varied, const Layout *layout) {
    *blocks = (Blocks){.base = (char *)arguments->address,
                       .layout = layout,
                       .count = arguments->count,
                       .number = number,
                       .wide = call->wide};
    if (!layout || arguments->address == MPI_IN_PLACE)
        return false;
    if (!varied)
        return arguments->count == 0 ||
               (arguments->count > 0 && (arguments->address || !layout->predefined));
    blocks->counts = arguments->counts;
    blocks->displacements = arguments->displacements;
    if (!blocks->counts || !blocks->displacements)
        return false;
    for (int block = 0; block < number; block++)
        if (blocks_count(blocks, block) < 0)
            return false;
    return true;
}

static bool read_send(Operands *operands, const Call *call, int number, bool varied) {
    return read_side(&operands->send, call, &call->send, number, varied,
                     layout_find(call->send.type, operands->room));
}

static bool read_receive(Operands *operands, const Call *call, int number, bool varied) {
    bool same = operands->send.number && call->send.type == call->receive.type;
    return read_side(
        &operands->receive, call, &call->receive, number, varied,
        same ? operands->send.layout
             : layout_find(call->receive.type, operands->room ? operands->room + 1 : NULL));
}

static size_t block_bytes(const Blocks *blocks) {
    return blocks->count * blocks->layout->size;
}

static OperandsVerdict read_broadcast(Operands *operands, const Call *call, bool root) {
    if (!(root ? read_send(operands, call, 1, false) : read_receive(operands, call, 1, false)))
        return OPERANDS_BAD;
    operands->bytes = block_bytes(root ? &operands->send : &operands->receive);
    return OPERANDS_GOOD;
}

/* Finds how many elements go in and how many come out. */
static bool count_reduction(Operands *operands, const Call *call, int rank, int size, MPI_Count *in,
                            MPI_Count *out) {
    *in = *out = call->receive.count;
    if (call->collective == REDUCE_SCATTER_BLOCK)
        *in *= size;
    if (call->collective != REDUCE_SCATTER)
        return true;
    Blocks all = {.counts = call->receive.counts, .wide = call->wide};
    if (!all.counts)
        return false;
    *in = 0;
    for (int block = 0; block < size; block++) {
        if (blocks_count(&all, block) < 0)
            return false;
        *in += blocks_count(&all, block);
    }
    *out = blocks_count(&all, rank);
    operands->shares = all.counts;
    return true;
}

static OperandsVerdict read_reduction(Operands *operands, const Call *call, int rank, int size) {
    bool receives = call->collective != REDUCE || rank == call->root;
    bool aliased = receives && call->send.address == call->receive.address;
    Arguments in = call->send, out = call->receive;
    operands->shares = NULL;
    if (!count_reduction(operands, call, rank, size, &in.count, &out.count))
        return OPERANDS_BAD;
    /* Both libraries refuse this one; what they tolerate of the kind is as good as in place. */
    if (aliased && call->collective == ALLREDUCE && in.count > 1 && in.address != MPI_BOTTOM)
        return OPERANDS_BAD;
    operands->in_place = receives && (aliased || in.address == MPI_IN_PLACE);
    if (operands->in_place)
        in.address = out.address;
    const Layout *layout = layout_find(in.type, operands->room);
    if (!read_side(&operands->send, call, &in, 1, false, layout) ||
        !folder_find(&operands->folder, call->op, layout))
        return OPERANDS_BAD;
    operands->bytes = block_bytes(&operands->send);
    if (collective_in(call->collective, REDUCE_SCATTERS))
        operands->bytes /= size;
    if (receives && !read_side(&operands->receive, call, &out, 1, false, layout))
        return call->collective == REDUCE ? OPERANDS_BAD_AT_ROOT : OPERANDS_BAD;
    return OPERANDS_GOOD;
}

static OperandsVerdict read_gather(Operands *operands, const Call *call, bool root, int size) {
    operands->in_place = root && call->send.address == MPI_IN_PLACE;
    if (!operands->in_place && !read_send(operands, call, 1, false))
        return OPERANDS_BAD;
    if (root && !read_receive(operands, call, size, call->collective == GATHERV))
        return OPERANDS_BAD_AT_ROOT;
    if (call->collective == GATHER)
        operands->bytes = block_bytes(root ? &operands->receive : &operands->send);
    return OPERANDS_GOOD;
}

static OperandsVerdict read_scatter(Operands *operands, const Call *call, bool root, int size) {
    operands->in_place = root && call->receive.address == MPI_IN_PLACE;
    if ((root && !read_send(operands, call, size, call->collective == SCATTERV)) ||
        (!operands->in_place && !read_receive(operands, call, 1, false)))
        return OPERANDS_BAD;
    if (call->collective == SCATTER)
        operands->bytes = block_bytes(root ? &operands->send : &operands->receive);
    return OPERANDS_GOOD;
}

/* Allgather and alltoall. */
static OperandsVerdict read_exchange(Operands *operands, const Call *call, int rank, int size) {
    bool gathers = collective_in(call->collective, ALLGATHERS);
    bool varied = call->collective == ALLGATHERV || call->collective == ALLTOALLV;
    Blocks *receive = &operands->receive;
    operands->in_place = call->send.address == MPI_IN_PLACE;
    if ((!operands->in_place &&
         !read_send(operands, call, gathers ? 1 : size, varied && !gathers)) ||
        !read_receive(operands, call, size, varied))
        return OPERANDS_BAD;
    if (operands->in_place)
        operands->send = gathers ? blocks_only(receive, rank) : *receive;
    if (!varied)
        operands->bytes = block_bytes(receive);
    else if (gathers)
        operands->bytes = (blocks_total_bytes(receive) + size - 1) / size;
    return OPERANDS_GOOD;
}

OperandsVerdict operands_read(Operands *operands, const Call *call, int rank, int size,
                              Layout *room) {
    operands->room = room;
    Collective collective = operands->collective = call->collective;
    operands->root = call->root;
    operands->bytes = 0;
    operands->in_place = false;
    operands->send.number = operands->receive.number = 0;
    if (call->root < 0 || call->root >= size)
        return OPERANDS_BAD;
    if (collective == BCAST)
        return read_broadcast(operands, call, rank == call->root);
    if (collective_in(collective, REDUCTIONS))
        return read_reduction(operands, call, rank, size);
    if (collective_in(collective, GATHERS))
        return read_gather(operands, call, rank == call->root, size);
    if (collective_in(collective, SCATTERS))
        return read_scatter(operands, call, rank == call->root, size);
    return collective == BARRIER ? OPERANDS_GOOD : read_exchange(operands, call, rank, size);
}

void operands_offsets(const Operands *operands, int size, size_t *offsets) {
    Blocks shares = {.count = operands->send.count / size,
                     .counts = operands->shares,
                     .wide = operands->send.wide};
    offsets[0] = 0;
    for (int block = 0; block < size; block++)
        offsets[block + 1] =
            offsets[block] + blocks_count(&shares, block) * operands->send.layout->size;
}
