#include "shim/types/op.h"

#include "base/lock.h"
#include "base/memory.h"
#include "shim/job/job.h"

#include <assert.h>
#include <stdalign.h>
#include <stdlib.h>
#include <utlist.h>

enum { LINE = 64, BATCH_BYTES = 64 << 10, SMALL_BYTES = 2 << 10 };

static Lock lock;
static Op *held;

/* The memory that `count` elements cover, in whole cache lines around their base address. It takes
 * in the padding too, which an operation that assigns whole structs will write. */
static size_t find_span(const Layout *layout, size_t count, MPI_Aint *low) {
    MPI_Aint lower = 0, extent = layout->map.extent, true_lower = 0, true_extent = extent;
    if (!layout->predefined) {
        PMPI_Type_get_extent(layout->type, &lower, &extent);
        PMPI_Type_get_true_extent(layout->type, &true_lower, &true_extent);
    }
    MPI_Aint last = (MPI_Aint)(count - 1) * extent;
    MPI_Aint high = GREATER(lower + extent, true_lower + true_extent) + GREATER(last, 0);
    *low = (LESSER(lower, true_lower) + LESSER(last, 0)) & -LINE;
    return ((high + LINE - 1) & -LINE) - *low;
}

/* The base address of a buffer's elements if the program's function can take them where they are,
 * in its own layout and as aligned as it may expect. Otherwise NULL. */
static char *usable_in_place(const Typemap *map, const Buffer *buffer) {
    if (buffer->map)
        return buffer->address;
    char *base = address_plus(buffer->address, -map->offset);
    size_t alignment = LESSER(map->size & -map->size, 16);
    return map->dense && !((uintptr_t)base & (alignment - 1)) ? base : NULL;
}

/* The function overwrites its right operand, so the last term's place ends up with the result. Each
 * term gets a private copy in the program's layout, unless the program's own buffers can serve. */
static void fold_batch(const Op *op, const Fold *fold, size_t offset, size_t count, char *rooms,
                       size_t span) {
    const Typemap *map = &op->layout->map;
    size_t bytes = count * map->size;
    Buffer own = buffer_part(&fold->own, offset, bytes),
           out = buffer_part(&fold->out, offset, bytes);
    char *stack[FOLD_MAX_DEPTH], *result = usable_in_place(map, &out);
    stack[0] = NULL;
    int room_at[FOLD_MAX_DEPTH], depth = 0;
    unsigned rooms_taken = 0;
    for (int term = 0; term < fold->count; term++, depth++) {
        bool is_own = term == fold->own_term;
        int merges = fold->terms[term].merges, room = __builtin_ctz(~rooms_taken);
        char *place = NULL;
        if (term == fold->count - 1)
            place = result;
        else if (is_own && !merges && own.address != out.address)
            place = usable_in_place(map, &own);
        stack[depth] = place ? place : address_plus(rooms, (ptrdiff_t)(room * span));
        room_at[depth] = room;
        rooms_taken |= ONLY(room);
        Buffer source = is_own ? own : buffer_plain(fold->packed[term] + offset, bytes);
        Buffer operand = buffer_of(stack[depth], count, map);
        if (!place || place == result)
            buffer_copy(&operand, &source, 0, bytes);
        for (; merges > 0; merges--, depth--) {
            assert(depth > 0);
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): both have been pushed. */
            PMPI_Reduce_local(stack[depth - 1], stack[depth], (int)count, op->layout->type,
                              op->handle);
            rooms_taken &= ~ONLY(room_at[depth - 1]);
            stack[depth - 1] = stack[depth];
            room_at[depth - 1] = room_at[depth];
        }
    }
    assert(depth == 1);
    Buffer folded = buffer_of(stack[0], count, map);
    buffer_copy(&out, &folded, 0, bytes);
}

static void fold_by_library(Reducer *reducer, const Fold *fold) {
    Op *op = (Op *)reducer;
    const Typemap *map = &op->layout->map;
    size_t elements = fold->own.bytes / map->size;
    size_t reach = GREATER(map->size, (size_t)labs(map->extent));
    size_t batch = LESSER(GREATER(BATCH_BYTES / reach, 1), elements);
    MPI_Aint low;
    size_t span = find_span(op->layout, batch, &low), needed = span * fold_depth(fold);
    alignas(LINE) char small[SMALL_BYTES];
    if (needed > sizeof small && needed > op->spare_bytes) {
        free(op->spare);
        op->spare = reallocate(NULL, needed + LINE, 1);
        op->spare_bytes = needed;
    }
    char *rooms = needed > sizeof small ? op->spare + (-(uintptr_t)op->spare & (LINE - 1)) : small;
    for (size_t done = 0; done < elements; done += batch)
        fold_batch(op, fold, done * map->size, LESSER(batch, elements - done),
                   address_plus(rooms, -low), span);
}

bool op_find(Op *op, MPI_Op handle, const Layout *layout) {
    op->kind = operator_of(handle);
    op->handle = handle;
    op->layout = layout;
    op->reducer = (Reducer){.fold_by_library = fold_by_library,
                            .element_bytes = GREATER(layout->map.size, 1),
                            .commutative = true};
    if (op->kind < OPERATOR_COUNT) {
        op->reducer.kernel = op_kernel(handle, layout);
        op->reducer.exact = layout->element < ELEMENT_FLOAT;
        return layout->operators & ONLY(op->kind);
    }
    if (handle == MPI_OP_NULL || handle == (MPI_Op)0 || handle == MPI_REPLACE ||
        handle == MPI_NO_OP)
        return false;
    int commutative;
    PMPI_Op_commutative(handle, &commutative);
    op->reducer.commutative = commutative;
    return true;
}

bool op_is_faulty_in_libraries(const Op *op) {
    const Layout *layout = op->layout;
    bool compares = op->kind == OPERATOR_MAX || op->kind == OPERATOR_MIN;
    MPI_Datatype type = layout->type;
    /* NOLINTNEXTLINE(misc-redundant-expression): Open MPI's handles only look alike. */
    bool is_plain_int = type == MPI_INT || type == MPI_INTEGER || type == MPI_LONG;
    if (compares)
        return layout->element < ELEMENT_FLOAT && !is_plain_int;
    return op->kind <= OPERATOR_PROD && layout->map.size <= 2;
}

/* The library keeps a type for as long as a request names it, whoever frees it and however. It has
 * no such hold on an operation, so there the shim steps in when the program frees one. */
void op_hold_type(Op *op) {
    if (op->type_hold == MPI_REQUEST_NULL && !op->layout->predefined && !op->layout->dying)
        PMPI_Recv_init(op, 1, op->layout->type, job.rank, TAG_NEVER_SENT, job.comm, &op->type_hold);
}

void op_hold(Op *op) {
    op->type_hold = MPI_REQUEST_NULL;
    op->freed = false;
    op->spare = NULL;
    op->spare_bytes = 0;
    if (job.threaded)
        op_hold_type(op);
    lock_take(&lock);
    DL_PREPEND(held, op);
    lock_give(&lock);
}

/* Passes the duty to free it on to a call that holds it, if there is one. Needs the lock. */
static bool put_off_freeing(MPI_Op handle) {
    Op *holder;
    DL_SEARCH_SCALAR(held, holder, handle, handle);
    if (holder)
        holder->freed = true;
    return holder != NULL;
}

void op_release(Op *op) {
    lock_take(&lock);
    DL_DELETE(held, op);
    bool must_free = op->freed && !put_off_freeing(op->handle);
    lock_give(&lock);
    if (must_free)
        library.Op_free(&op->handle);
    if (op->type_hold != MPI_REQUEST_NULL)
        library.Request_free(&op->type_hold);
    free(op->spare);
}

int op_free(MPI_Op *handle) {
    lock_take(&lock);
    bool put_off = handle && operator_of(*handle) == OPERATOR_COUNT && put_off_freeing(*handle);
    lock_give(&lock);
    if (!put_off)
        return library.Op_free(handle);
    *handle = MPI_OP_NULL;
    return MPI_SUCCESS;
}
