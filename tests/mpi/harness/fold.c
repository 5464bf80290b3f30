#include "tests/mpi/harness/fold.h"

#include "tests/mpi/harness/buffer.h"

static _Thread_local Fold current_fold;
static _Thread_local const Layout *current_layout;

uint32_t fold_apply(Fold fold, int width, uint32_t left, uint32_t right) {
    if (fold != FOLD_ORDERED)
        return width == 1 ? left ^ right : left + right;
    // The halves of a value are the a and b of x -> (2a + 1) x + b. Odd factors lose no bits.
    int bits = 4 * width;
    uint32_t mask = (1U << bits) - 1;
    uint32_t factor = 2 * (left >> bits & mask) + 1, other = 2 * (right >> bits & mask) + 1;
    return (factor * other / 2 & mask) << bits | ((factor * right + left) & mask);
}

static void user_function(void *left, void *right, int *count, MPI_Datatype *type) {
    const Layout *layout = current_layout;
    CHECK(layout && *type == layout->type, "the user operation was given another type");
    for (long index = 0; index < (long)*count * layout->group; index++) {
        long offset = layout_offset(layout, index);
        uint32_t first = value_load((char *)left + offset, layout->width);
        uint32_t second = value_load((char *)right + offset, layout->width);
        value_store((char *)right + offset, layout->width,
                    fold_apply(current_fold, layout->width, first, second));
    }
}

MPI_Op fold_create(Fold fold, const Layout *layout) {
    if (fold == FOLD_PREDEFINED)
        return layout->width == 1 ? MPI_BXOR : MPI_SUM;
    MPI_Op op;
    current_fold = fold;
    current_layout = layout;
    MPI_Op_create(user_function, fold == FOLD_COMMUTATIVE, &op);
    return op;
}

void fold_free(Fold fold, MPI_Op *op) {
    current_layout = NULL;
    if (fold != FOLD_PREDEFINED)
        MPI_Op_free(op);
}
