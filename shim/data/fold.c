#include "shim/data/fold.h"

#include "base/memory.h"
#include "policies/collective.h"
#include "shim/data/buffer.h"

#include <stdalign.h>
#include <stdlib.h>

enum { LINE = 64, USER_BATCH_BYTES = 64 << 10 };

static Operation operation_of(MPI_Op op) {
    static const MPI_Op ops[OPERATION_COUNT] = {
        [OPERATION_SUM] = MPI_SUM,       [OPERATION_MAX] = MPI_MAX,
        [OPERATION_MIN] = MPI_MIN,       [OPERATION_PROD] = MPI_PROD,
        [OPERATION_LAND] = MPI_LAND,     [OPERATION_LOR] = MPI_LOR,
        [OPERATION_LXOR] = MPI_LXOR,     [OPERATION_BAND] = MPI_BAND,
        [OPERATION_BOR] = MPI_BOR,       [OPERATION_BXOR] = MPI_BXOR,
        [OPERATION_MAXLOC] = MPI_MAXLOC, [OPERATION_MINLOC] = MPI_MINLOC,
    };
    Operation operation = 0;
    while (operation < OPERATION_COUNT && ops[operation] != op)
        operation++;
    return operation;
}

bool folder_find(Folder *folder, MPI_Op op, const Layout *layout) {
    Operation operation = operation_of(op);
    *folder = (Folder){.operation = operation, .op = op, .layout = layout, .commutative = true};
    if (operation < OPERATION_COUNT) {
        folder->kernel = KERNELS[layout->element][operation];
        folder->exact = layout->element < ELEMENT_FLOAT;
        return layout->operations & ONLY(operation);
    }
    if (op == MPI_OP_NULL || op == (MPI_Op)0 || op == MPI_REPLACE || op == MPI_NO_OP)
        return false;
    int commutative;
    PMPI_Op_commutative(op, &commutative);
    folder->commutative = commutative;
    return true;
}

/* The memory that `count` elements cover, in whole cache lines around their base address. It takes
 * in the padding too, which an operation that assigns whole structs will write. */
static void find_span(const Layout *layout, size_t count, MPI_Aint *low, MPI_Aint *high) {
    MPI_Aint lower = 0, extent = layout->extent, true_lower = 0, true_extent = extent;
    if (!layout->predefined) {
        PMPI_Type_get_extent(layout->type, &lower, &extent);
        PMPI_Type_get_true_extent(layout->type, &true_lower, &true_extent);
    }
    MPI_Aint last = (MPI_Aint)(count - 1) * extent;
    *low = (LESSER(lower, true_lower) + LESSER(last, 0)) & -LINE;
    *high =
        (GREATER(lower + extent, true_lower + true_extent) + GREATER(last, 0) + LINE - 1) & -LINE;
}

/* A user's operation gets private copies in the user's layout: it expects its own type's alignment,
 * and the inputs may be another rank's memory. */
OUT_OF_LINE static void fold_by_user(const Folder *folder, char *out, const char *left,
                                     const char *right, size_t bytes) {
    const Layout *layout = folder->layout;
    size_t reach = GREATER(layout->size, (size_t)labs(layout->extent));
    size_t batch = LESSER(GREATER(USER_BATCH_BYTES / reach, 1), bytes / layout->size);
    MPI_Aint low, high;
    find_span(layout, batch, &low, &high);
    alignas(LINE) char small[4 * FOLD_TILE_BYTES];
    size_t span = high - low;
    char *large = 2 * span > sizeof small ? reallocate(NULL, 2 * span + LINE, 1) : NULL;
    char *room = large ? large + (-(uintptr_t)large & (LINE - 1)) : small;
    char *in = address_plus(room, -low), *inout = address_plus(room + span, -low);

    for (size_t offset = 0; offset < bytes; offset += batch * layout->size) {
        size_t count = LESSER(batch, (bytes - offset) / layout->size);
        Buffer a = buffer_of(in, count, layout), b = buffer_of(inout, count, layout);
        buffer_write(&a, 0, a.bytes, left + offset);
        buffer_write(&b, 0, b.bytes, right + offset);
        PMPI_Reduce_local(in, inout, (int)count, layout->type, folder->op);
        buffer_read(&b, 0, b.bytes, out + offset);
    }
    free(large);
}

void fold(const Folder *folder, char *out, const char *left, const char *right, size_t bytes) {
    if (bytes && folder->kernel)
        folder->kernel(out, left, right, bytes);
    else if (bytes)
        fold_by_user(folder, out, left, right, bytes);
}

/* Returns where the result is: in `out`, or for one input where it was. `out` is written last. */
OUT_OF_LINE static const char *fold_tile(const Folder *folder, char *out, const char *const *inputs,
                                         int count, size_t offset, size_t bytes) {
    if (count == 1)
        return inputs[0] + offset;
    alignas(LINE) char halves[2][FOLD_TILE_BYTES];
    int half = 1 << (31 - __builtin_clz(count - 1));
    const char *left = fold_tile(folder, halves[0], inputs, half, offset, bytes);
    const char *right = fold_tile(folder, halves[1], inputs + half, count - half, offset, bytes);
    fold(folder, out, left, right, bytes);
    return out;
}

void fold_all(const Folder *folder, char *out, const char *const *inputs, int count, size_t bytes) {
    if (count == 2 || !bytes) {
        fold(folder, out, inputs[0], inputs[1], bytes);
        return;
    }
    size_t tile = FOLD_TILE_BYTES - FOLD_TILE_BYTES % folder->layout->size;
    for (size_t offset = 0; offset < bytes; offset += tile)
        fold_tile(folder, out + offset, inputs, count, offset, LESSER(tile, bytes - offset));
}
