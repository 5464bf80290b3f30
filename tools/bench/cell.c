#include "tools/bench/cell.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void give_up(const Cell *cell, const char *cause) {
    fprintf(stderr, "collshim-bench: %s of %zu bytes: %s\n", cell->name.text, cell->bytes, cause);
    MPI_Abort(MPI_COMM_WORLD, 2);
    exit(2);
}

static void *allocate(const Cell *cell, size_t bytes) {
    void *memory = malloc(bytes + 1);
    if (!memory)
        give_up(cell, "out of memory");
    return cell->options->unchecked ? memory : memset(memory, 0, bytes);
}

static bool has(const Cell *cell, Shape shape) {
    return (cell->collective->shape & shape) == shape;
}

static size_t slot_step(MPI_Datatype type) {
    return type == MPI_DOUBLE ? 1 : 2;
}

static void user_sum(void *in, void *in_out, int *count, MPI_Datatype *type) {
    MPI_Aint lower, extent;
    MPI_Type_get_extent(*type, &lower, &extent);
    size_t slots = (size_t)*count * (size_t)extent / sizeof(double), step = slot_step(*type);
    for (size_t i = 0; i < slots; i += step)
        ((double *)in_out)[i] += ((const double *)in)[i];
}

static MPI_Datatype derived_type_create(const Cell *cell) {
    MPI_Datatype inner, type;
    if (cell->options->type == TYPE_STRUCT)
        MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, sizeof(double)},
                               (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &inner);
    else
        MPI_Type_vector((int)(cell->element_slots / 2), 1, 2, MPI_DOUBLE, &inner);
    MPI_Type_create_resized(inner, 0, (MPI_Aint)(cell->element_slots * sizeof(double)), &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&inner);
    return type;
}

/* Rounds the size up to whole elements, and returns how many make a block. */
static int choose_type(Cell *cell) {
    TypeKind kind = cell->options->type;
    size_t item_bytes = sizeof(double) + (kind == TYPE_STRUCT ? sizeof(int) : 0);
    size_t items = (cell->bytes + item_bytes - 1) / item_bytes;
    bool is_vector = kind == TYPE_VECTOR || kind == TYPE_FRESH;
    cell->bytes = items * item_bytes;
    cell->element_slots = kind == TYPE_DOUBLE ? 1 : 2 * (is_vector ? items : 1);
    cell->call.type = kind == TYPE_DOUBLE ? MPI_DOUBLE : derived_type_create(cell);
    return is_vector ? 1 : (int)items;
}

static void lay_out_blocks(Cell *cell, int count) {
    const Group *group = cell->group;
    Call *call = &cell->call;
    call->counts = allocate(cell, cell->peers * sizeof(int));
    call->offsets = allocate(cell, cell->peers * sizeof(int));
    call->byte_offsets = allocate(cell, cell->peers * sizeof(int));
    call->long_offsets = allocate(cell, cell->peers * sizeof(MPI_Aint));
    call->types = allocate(cell, cell->peers * sizeof(MPI_Datatype));
    /* In an all-to-all, the two ends of a pair must come to the same size. */
    int shift = has(cell, WIDE_INPUT | WIDE_OUTPUT) ? group->rank : 0;
    int spread = has(cell, UNEVEN) ? count / 2 : 0;
    size_t total = 0;
    for (int peer = 0; peer < cell->peers; peer++) {
        if (has(cell, UNEVEN) && total > INT_MAX)
            give_up(cell, "too large for MPI's displacements");
        call->counts[peer] = (peer + shift) % 2 ? count - spread : count + spread;
        call->offsets[peer] = (int)total;
        call->long_offsets[peer] = (MPI_Aint)(total * cell->element_slots * sizeof(double));
        call->byte_offsets[peer] = (int)call->long_offsets[peer];
        if (!strcmp(cell->collective->name, "alltoallw") && call->long_offsets[peer] > INT_MAX)
            give_up(cell, "too large for MPI's displacements");
        call->types[peer] = call->type;
        total += call->counts[peer];
    }
    call->count = (group->rank + shift) % 2 ? count - spread : count + spread;
    cell->input_slots = cell->element_slots * (has(cell, WIDE_INPUT) ? total : (size_t)call->count);
    cell->output_slots =
        cell->element_slots * (has(cell, WIDE_OUTPUT) ? total : (size_t)call->count);
}

static double *at_offset(char *memory, int offset) {
    return (double *)(memory + -(uintptr_t)memory % PAGE_BYTES + offset);
}

/* Where malloc, Fortran and NumPy put large arrays, and places in between. */
void cell_place(Cell *cell, int batch) {
    static const int OFFSETS[][2] = {{16, 16},  {0, 0},     {16, 1040}, {64, 8},  {2056, 16},
                                     {0, 4088}, {32, 3104}, {8, 64},    {1544, 0}};
    const int *offsets = OFFSETS[batch % (sizeof OFFSETS / sizeof *OFFSETS)];
    int fixed = cell->options->offset;
    cell->input_buffer = at_offset(cell->input_memory, fixed < 0 ? offsets[0] : fixed);
    cell->output_buffer = at_offset(cell->output_memory, fixed < 0 ? offsets[1] : fixed);
    if (cell->call.form != FORM_PERSISTENT || cell->call.comm == MPI_COMM_NULL)
        return;
    if (cell->call.request != MPI_REQUEST_NULL)
        MPI_Request_free(&cell->call.request);
    cell_prepare(cell);
    cell->collective->run(&cell->call);
}

Cell cell_create(const Options *options, const Group *group, const Collective *collective,
                 Form form, size_t bytes) {
    Cell cell = {
        .options = options, .group = group, .collective = collective, .bytes = bytes, .root = -1};
    cell.call =
        (Call){.op = MPI_SUM, .comm = group->comm, .form = form, .request = MPI_REQUEST_NULL};
    cell.name = collective_name(collective, form);
    cell.peers = has(&cell, RING) ? 2 : group->size;
    if (has(&cell, RING) && group->comm != MPI_COMM_NULL)
        MPI_Cart_create(group->comm, 1, &group->size, (int[]){true}, false, &cell.call.comm);
    if (options->op != OP_SUM)
        MPI_Op_create(user_sum, options->op == OP_USER, &cell.call.op);
    lay_out_blocks(&cell, choose_type(&cell));
    cell.input_memory = allocate(&cell, cell.input_slots * sizeof(double) + 2 * (size_t)PAGE_BYTES);
    cell.output_memory =
        allocate(&cell, cell.output_slots * sizeof(double) + 2 * (size_t)PAGE_BYTES);
    cell_place(&cell, 0);
    return cell;
}

void cell_free(Cell *cell) {
    if (cell->call.request != MPI_REQUEST_NULL)
        MPI_Request_free(&cell->call.request);
    if (has(cell, RING) && cell->call.comm != MPI_COMM_NULL)
        MPI_Comm_free(&cell->call.comm);
    free(cell->call.byte_offsets);
    free(cell->call.long_offsets);
    free(cell->call.types);
    if (cell->call.op != MPI_SUM)
        MPI_Op_free(&cell->call.op);
    if (cell->call.type != MPI_DOUBLE)
        MPI_Type_free(&cell->call.type);
    free(cell->call.counts);
    free(cell->call.offsets);
    free(cell->input_memory);
    free(cell->output_memory);
}

static size_t block_start(const Cell *cell, int peer) {
    size_t elements =
        has(cell, UNEVEN) ? (size_t)cell->call.offsets[peer] : (size_t)peer * cell->call.count;
    return elements * cell->element_slots;
}

static void place_data(Cell *cell) {
    int rank = cell->group->rank;
    bool is_rooted = has(cell, ROOT_INPUT) || has(cell, ROOT_OUTPUT);
    Call *call = &cell->call;
    call->send = cell->input = cell->input_buffer;
    call->receive = cell->output = cell->output_buffer;
    if (!has(cell, ONE_BUFFER) && (!cell->options->in_place || (is_rooted && rank != cell->root)))
        return;
    if (has(cell, ROOT_INPUT | WIDE_INPUT)) {
        cell->output = cell->input + block_start(cell, rank);
        call->receive = MPI_IN_PLACE;
        return;
    }
    call->send = MPI_IN_PLACE;
    if (has(cell, WIDE_INPUT))
        call->receive = cell->output = cell->input;
    else
        cell->input = cell->output + (has(cell, WIDE_OUTPUT) ? block_start(cell, rank) : 0);
}

static bool has_input(const Cell *cell) {
    return !has(cell, ROOT_INPUT) || cell->group->rank == cell->root;
}

static void fill(double *slots, size_t count, double value) {
    for (size_t i = 0; i < count; i++)
        slots[i] = value;
}

void cell_prepare(Cell *cell) {
    const Group *group = cell->group;
    if (++cell->root == (group->senders ? group->senders : group->size) ||
        cell->call.form == FORM_PERSISTENT)
        cell->root = 0;
    cell->call.root = group_root_argument(group, cell->root);
    place_data(cell);
    if (has_input(cell) && !cell->options->unchecked)
        fill(cell->input, cell->input_slots, ++cell->stamp);
    if (cell->options->comm == COMM_FIRST)
        MPI_Comm_split(MPI_COMM_WORLD, 0, group->rank, &cell->call.comm);
}

void cell_finish(Cell *cell) {
    if (cell->options->comm == COMM_FIRST)
        MPI_Comm_free(&cell->call.comm);
}

void cell_call(Cell *cell) {
    const Options *options = cell->options;
    Call *call = &cell->call;
    if (options->late_microseconds && cell->group->is_last)
        for (double end = MPI_Wtime() + options->late_microseconds * 1e-6; MPI_Wtime() < end;)
            continue;
    if (options->type == TYPE_FRESH) {
        MPI_Type_free(&call->type);
        call->type = derived_type_create(cell);
        for (int peer = 0; peer < cell->peers; peer++)
            call->types[peer] = call->type;
    }
    if (options->comm == COMM_SHORT)
        MPI_Comm_split(MPI_COMM_WORLD, 0, cell->group->rank, &call->comm);
    if (call->comm != MPI_COMM_NULL && call->form == FORM_PERSISTENT)
        MPI_Start(&call->request);
    else if (call->comm != MPI_COMM_NULL)
        cell->collective->run(call);
    if (call->form != FORM_BLOCKING)
        MPI_Wait(&call->request,
                 MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    if (options->comm == COMM_SHORT)
        MPI_Comm_free(&call->comm);
}

/* Linear in `from`, so a sum over the ranks is their number times the value at their mean. */
static double pattern(double from, int to, size_t slot) {
    return 0.5 + from + 3001.0 * to + 7.0 * (double)slot;
}

static size_t block_slots(const Cell *cell, Shape side, int block) {
    return cell->element_slots * (has(cell, side) ? cell->call.counts[block] : cell->call.count);
}

/* Whose input a block of the output holds, or the mean of those that it sums. */
static double source_of(const Cell *cell, int block, int terms) {
    const Group *group = cell->group;
    if (has(cell, SUMS))
        return (terms - 1) / 2.0;
    if (has(cell, RING))
        return (group->rank + group->size + 2 * block - 1) % group->size;
    return has(cell, WIDE_OUTPUT) ? block : cell->root;
}

static bool output_is_right(const Cell *cell) {
    const Group *group = cell->group;
    int terms = has(cell, SUMS) ? group->size : 1;
    if (has(cell, PREFIX))
        terms = group->rank + has(cell, INCLUSIVE);
    /* Libraries differ on which block is which where both neighbours are one rank. */
    bool is_ambiguous = has(cell, RING | WIDE_INPUT) && group->size <= 2;
    for (int block = 0; terms && block < (has(cell, WIDE_OUTPUT) ? cell->peers : 1); block++) {
        double from = source_of(cell, block, terms);
        int to = has(cell, RING) ? !block : group->rank;
        to = has(cell, WIDE_INPUT) ? to : 0;
        const double *output = cell->output + block_start(cell, block);
        size_t slots = block_slots(cell, WIDE_OUTPUT, block), step = slot_step(cell->call.type);
        if (is_ambiguous && slots && output[0] == pattern(from, !to, 0))
            to = !to;
        for (size_t i = 0; i < slots; i += step)
            if (output[i] != terms * pattern(from, to, i))
                return false;
    }
    return true;
}

bool cell_check(Cell *cell) {
    const Group *group = cell->group;
    cell_prepare(cell);
    int blocks = !has_input(cell) ? 0 : has(cell, WIDE_INPUT) ? cell->peers : 1;
    for (int block = 0; block < blocks; block++) {
        double *input = cell->input + block_start(cell, block);
        for (size_t i = 0, slots = block_slots(cell, WIDE_INPUT, block); i < slots; i++)
            input[i] = pattern(group->rank, block, i);
    }
    cell_call(cell);
    cell_finish(cell);
    bool has_output = group->comm != MPI_COMM_NULL && group->rank >= group->senders &&
                      (!has(cell, ROOT_OUTPUT) || group->rank == cell->root);
    return !has_output || output_is_right(cell);
}
