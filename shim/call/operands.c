#include "shim/call/operands.h"

#include "base/memory.h"
#include "shim/call/leniency.h"
#include "shim/types/derived.h"

#include <stdlib.h>

typedef enum { SEND, RECEIVE } Direction;

static const Layout *find_layout(Operands *operands, const Call *call, Direction direction) {
    MPI_Datatype type = direction == SEND ? call->send.type : call->receive.type;
    const Layout *layout = operands->layouts[SEND];
    if (!layout || type != call->send.type)
        layout = operands->layouts[direction] = layout_acquire(type);
    if (!layout) {
        operands->doubts |= direction == SEND ? DOUBT_SEND_UNTYPED : DOUBT_RECEIVE_UNTYPED;
        return layout_plain(MPI_BYTE);
    }
    if (!layout->committed)
        operands->doubts |= direction == SEND ? DOUBT_SEND_UNCOMMITTED : DOUBT_RECEIVE_UNCOMMITTED;
    return layout;
}

/* False if the side, which has `number` blocks on this rank, is not valid. */
static bool read_blocks(Blocks *blocks, const Call *call, const Arguments *arguments, int number,
                        bool varied, const Layout *layout) {
    if (!layout || arguments->address == MPI_IN_PLACE)
        return false;
    *blocks = (Blocks){.base = (char *)arguments->address,
                       .map = &layout->map,
                       .count = arguments->count,
                       .number = number,
                       .wide = call->wide};
    bool has_elements = arguments->count > 0 && number > 0;
    if (varied) {
        blocks->counts = arguments->counts;
        blocks->displacements = arguments->displacements;
        if (number && (!blocks->counts || !blocks->displacements))
            return false;
        for (int block = 0; block < number; block++) {
            if (blocks_count(blocks, block) < 0)
                return false;
            has_elements |= blocks_count(blocks, block) > 0;
        }
    }
    if (!has_elements)
        return arguments->count >= 0;
    return layout->type == arguments->type && (arguments->address || !layout->predefined);
}

/* Consecutive blocks often have one type. */
static const Layout *find_block_layout(Operands *operands, MPI_Datatype type) {
    int count = operands->block_layout_count;
    if (count && operands->block_layouts[count - 1]->type == type)
        return operands->block_layouts[count - 1];
    const Layout *layout = layout_acquire(type);
    if (layout)
        operands->block_layouts[operands->block_layout_count++] = layout;
    return layout;
}

static bool read_typed(Operands *operands, const Call *call, Direction direction, Buffer *buffers,
                       int number) {
    const Arguments *given = direction == SEND ? &call->send : &call->receive;
    Blocks counts = {.wide = call->wide, .counts = given->counts};
    bool has_wide_places = call->wide || collective_has(call->collective, NEIGHBORS);
    /* Field by field, here and below: copying a struct that was just filled would stall. */
    Blocks *blocks = direction == SEND ? &operands->send : &operands->receive;
    *blocks = (Blocks){0};
    blocks->number = number;
    blocks->buffers = buffers;
    if (given->address == MPI_IN_PLACE ||
        (number && (!given->counts || !given->displacements || !given->types)))
        return false;
    for (int block = 0; block < number; block++) {
        int64_t count = blocks_count(&counts, block);
        buffers[block] = (Buffer){0};
        if (count == 0)
            continue;
        const Layout *layout = find_block_layout(operands, given->types[block]);
        if (count < 0 || !layout)
            return false;
        if (!layout->committed)
            operands->doubts |=
                direction == SEND ? DOUBT_SEND_UNCOMMITTED : DOUBT_RECEIVE_UNCOMMITTED;
        ptrdiff_t place = has_wide_places ? ((const MPI_Aint *)given->displacements)[block]
                                          : ((const int *)given->displacements)[block];
        Buffer buffer = buffer_of(address_plus(given->address, place), count, &layout->map);
        buffers[block].address = buffer.address;
        buffers[block].bytes = buffer.bytes;
        buffers[block].map = buffer.map;
    }
    return true;
}

static bool read_w_form(Operands *operands, const Call *call, int targets, int sources) {
    size_t blocks = (size_t)targets + sources;
    Buffer *buffers = operands->memory =
        reallocate(NULL, blocks, sizeof(Buffer) + sizeof(Layout *));
    operands->block_layouts = (const Layout **)(buffers + blocks);
    operands->in_place = call->send.address == MPI_IN_PLACE && !operands->neighborhood;
    if (!read_typed(operands, call, RECEIVE, buffers + targets, sources))
        return false;
    operands->send = operands->receive;
    return operands->in_place || read_typed(operands, call, SEND, buffers, targets);
}

static bool read_side(Operands *operands, const Call *call, Direction direction, int size) {
    bool for_each =
        collective_has(call->collective, direction == SEND ? SENDS_EACH : RECEIVES_EACH);
    return read_blocks(direction == SEND ? &operands->send : &operands->receive, call,
                       direction == SEND ? &call->send : &call->receive, for_each ? size : 1,
                       for_each && collective_has(call->collective, VARIED),
                       find_layout(operands, call, direction));
}

static size_t block_bytes(const Blocks *blocks) {
    return blocks->count * blocks->map->size;
}

/* Notes a rank's own block that has the same address on both sides. */
static void check_aliasing(Operands *operands, const Call *call, int rank) {
    const Blocks *send = &operands->send, *receive = &operands->receive;
    int in = send->number > 1 ? rank : 0, out = receive->number > 1 ? rank : 0;
    if (call->send.type == call->receive.type && blocks_count(send, in) > 0 &&
        blocks_address(send, in) == blocks_address(receive, out) && send->base != MPI_BOTTOM)
        operands->doubts |= DOUBT_ALIASED | (blocks_count(send, in) == 1 ? DOUBT_SINGLE : 0);
}

/* Whether a gather's own block lies where another rank's will go. */
static bool overlaps_others(const Operands *operands) {
    const Blocks *receive = &operands->receive;
    Buffer own = blocks_at(&operands->send, 0);
    if (own.map || !receive->map->dense)
        return operands->send.base == receive->base && receive->base != MPI_BOTTOM;
    int ranges = receive->counts ? receive->number : 1;
    for (int i = 0; i < ranges; i++) {
        Buffer range = blocks_at(receive, i);
        size_t bytes = receive->counts ? range.bytes : range.bytes * receive->number;
        if ((uintptr_t)own.address < (uintptr_t)range.address + bytes &&
            (uintptr_t)range.address < (uintptr_t)own.address + own.bytes)
            return true;
    }
    return false;
}

static bool read_among_neighbors(Operands *operands, const Call *call) {
    const Neighborhood *neighborhood = operands->neighborhood;
    if (!neighborhood)
        return false;
    if (collective_has(call->collective, TYPED))
        return read_w_form(operands, call, neighborhood->out_degree, neighborhood->in_degree);
    return read_side(operands, call, SEND, neighborhood->out_degree) &&
           read_side(operands, call, RECEIVE, neighborhood->in_degree);
}

static bool read_movement(Operands *operands, const Call *call, int rank, int size) {
    Collective collective = call->collective;
    bool sends = rank == call->root || !collective_has(collective, FROM_ROOT);
    bool receives = rank == call->root || !collective_has(collective, TO_ROOT);
    bool scatters = collective_has(collective, FROM_ROOT);
    if (collective == BCAST)
        receives = !sends;
    operands->in_place = sends && receives &&
                         (scatters ? call->receive.address : call->send.address) == MPI_IN_PLACE;
    if (operands->in_place) {
        sends = scatters;
        receives = !scatters;
    }
    if ((sends && !read_side(operands, call, SEND, size)) ||
        (receives && !read_side(operands, call, RECEIVE, size)))
        return false;
    if (sends && receives) {
        check_aliasing(operands, call, rank);
        operands->overlaps = !collective_has(collective, SENDS_EACH) && overlaps_others(operands);
    }
    if (collective_in(collective, ALLTOALLS) && (operands->doubts & DOUBT_ALIASED)) {
        /* MPICH compares the arrays of counts too. */
        bool is_same = call->send.counts == call->receive.counts;
        operands->in_place = is_same && call->send.displacements == call->receive.displacements;
        operands->doubts &= is_same ? ~0U : ~(unsigned)(DOUBT_ALIASED | DOUBT_SINGLE);
    } else if (operands->in_place && !collective_in(collective, ROOTED)) {
        operands->send = collective_has(collective, SENDS_EACH)
                             ? operands->receive
                             : blocks_only(&operands->receive, rank);
    }
    if (!collective_has(collective, VARIED))
        operands->bytes =
            block_bytes(sends && (scatters || !receives) ? &operands->send : &operands->receive);
    else if (!collective_has(collective, LOCAL_SIZES))
        operands->bytes = (blocks_total_bytes(&operands->receive) + size - 1) / size;
    return true;
}

static Blocks shares_of(const Operands *operands, int64_t count) {
    return (Blocks){.count = count, .counts = operands->shares, .wide = operands->send.wide};
}

/* Finds how many elements go in, how many come out, and how many come before those. */
static bool count_shares(Operands *operands, const Call *call, int rank, int size, Arguments *in,
                         Arguments *out, int64_t *before) {
    operands->shares = collective_has(call->collective, VARIED) ? call->receive.counts : NULL;
    operands->send.wide = call->wide;
    Blocks shares = shares_of(operands, call->receive.count);
    *before = rank * shares.count;
    in->count = size * shares.count;
    for (int block = 0; shares.counts && block < size; block++) {
        if (blocks_count(&shares, block) < 0)
            return false;
        *before = block == rank ? in->count : *before;
        in->count += blocks_count(&shares, block);
    }
    out->count = blocks_count(&shares, rank);
    return shares.counts || !collective_has(call->collective, VARIED);
}

static bool read_reduction(Operands *operands, const Call *call, int rank, int size) {
    bool receives = rank == call->root || !collective_has(call->collective, TO_ROOT);
    bool scatters = collective_has(call->collective, SENDS_EACH);
    Arguments in = call->send, out = call->receive;
    int64_t before = 0;
    if (scatters && !count_shares(operands, call, rank, size, &in, &out, &before))
        return false;
    bool aliased = receives && in.address == out.address;
    if (aliased && in.count > 0 && in.address != MPI_BOTTOM)
        operands->doubts |= DOUBT_ALIASED | (in.count == 1 ? DOUBT_SINGLE : 0);
    operands->in_place = receives && (aliased || in.address == MPI_IN_PLACE);
    if (operands->in_place)
        in.address = out.address;
    receives &= call->collective != EXSCAN || rank > 0;
    const Layout *layout = find_layout(operands, call, SEND);
    if (!read_blocks(&operands->send, call, &in, 1, false, layout) || !layout->committed ||
        !op_find(&operands->op, call->op, layout) ||
        (receives && !read_blocks(&operands->receive, call, &out, 1, false, layout)))
        return false;
    /* In place, the result first replaces its own share of the input: see operands_finish. */
    if (operands->in_place && receives)
        operands->receive.base = address_plus(out.address, before * layout->map.extent);
    operands->bytes =
        scatters ? (block_bytes(&operands->send) + size - 1) / size : block_bytes(&operands->send);
    operands->holds_op = !operands->op.reducer.kernel;
    if (operands->holds_op)
        op_hold(&operands->op);
    return true;
}

static bool read_any(Operands *operands, const Call *call, int rank, int size) {
    if (collective_has(call->collective, REDUCES))
        return read_reduction(operands, call, rank, size);
    if (collective_has(call->collective, NEIGHBORS))
        return read_among_neighbors(operands, call);
    if (collective_has(call->collective, TYPED))
        return read_w_form(operands, call, size, size);
    return read_movement(operands, call, rank, size);
}

bool operands_read(Operands *operands, const Call *call, int rank, int size,
                   const Neighborhood *neighborhood) {
    Collective collective = operands->collective = call->collective;
    operands->root = call->root;
    operands->bytes = operands->doubts = 0;
    operands->in_place = operands->overlaps = operands->holds_op = operands->is_notice = false;
    operands->send.number = operands->receive.number = 0;
    operands->layouts[SEND] = operands->layouts[RECEIVE] = NULL;
    operands->neighborhood = collective_has(collective, NEIGHBORS) ? neighborhood : NULL;
    operands->shares = operands->memory = NULL;
    operands->block_layout_count = 0;
    if (collective_has(collective, NO_DATA))
        return true;
    if (call->root < 0 || call->root >= size)
        return false;
    return read_any(operands, call, rank, size) &&
           (!operands->doubts || library_accepts(collective, operands->doubts));
}

void operands_release(Operands *operands) {
    if (operands->holds_op)
        op_release(&operands->op);
    layout_release(operands->layouts[SEND]);
    layout_release(operands->layouts[RECEIVE]);
    for (int i = 0; i < operands->block_layout_count; i++)
        layout_release(operands->block_layouts[i]);
    if (operands->memory)
        free(operands->memory);
}

static char *copy_array(const void **array, size_t bytes, char *room) {
    if (!*array || !bytes)
        return room;
    *array = memcpy(room, *array, bytes);
    return room + bytes;
}

void operands_detach(Operands *operands, int size) {
    if (operands->holds_op)
        op_hold_type(&operands->op);
    if (!collective_has(operands->collective, VARIED) || operands->memory)
        return;
    Blocks *sides[] = {&operands->send, &operands->receive};
    size_t numbers = 2 * ((size_t)sides[SEND]->number + sides[RECEIVE]->number);
    char *room = operands->memory =
        reallocate(NULL, operands->shares ? (size_t)size : numbers, sizeof(int64_t));
    for (int side = 0; side < LENGTH(sides); side++) {
        if (!sides[side]->number)
            continue;
        size_t width = sides[side]->wide ? sizeof(int64_t) : sizeof(int);
        room = copy_array(&sides[side]->counts, sides[side]->number * width, room);
        room = copy_array(&sides[side]->displacements, sides[side]->number * width, room);
        if (side == SEND)
            room = copy_array(&operands->shares, size * width, room);
    }
}

bool operands_prepare(Operands *operands, int rank) {
    if (!operands->overlaps)
        return true;
    Buffer own = blocks_at(&operands->send, 0);
    operands->send = blocks_only(&operands->receive, rank);
    return buffer_move(blocks_at(&operands->send, 0), 0, own, 0, own.bytes, true);
}

void operands_finish(const Operands *operands) {
    const Blocks *result = &operands->receive;
    if (!collective_in(operands->collective, REDUCE_SCATTERS) || !operands->in_place ||
        result->base == operands->send.base)
        return;
    Buffer from = blocks_at(result, 0);
    buffer_move(buffer_of(operands->send.base, result->count, result->map), 0, from, 0, from.bytes,
                true);
}

void operands_offsets(const Operands *operands, int size, size_t *offsets) {
    Blocks shares = shares_of(operands, operands->receive.count);
    offsets[0] = 0;
    for (int block = 0; block < size; block++)
        offsets[block + 1] =
            offsets[block] + blocks_count(&shares, block) * operands->send.map->size;
}
