#include "tests/mpi/harness/fold.h"

#include "tests/mpi/harness/buffer.h"

#include <pthread.h>

static int layout_key;

uint32_t fold_apply(Fold fold, int width, uint32_t left, uint32_t right) {
    if (fold != FOLD_ORDERED)
        return width == 1 ? left ^ right : left + right;
    // The halves of a value are the a and b of x -> (2a + 1) x + b. Odd factors lose no bits.
    int bits = 4 * width;
    uint32_t mask = (1U << bits) - 1;
    uint32_t factor = 2 * (left >> bits & mask) + 1, other = 2 * (right >> bits & mask) + 1;
    return (factor * other / 2 & mask) << bits | ((factor * right + left) & mask);
}

// A derived type carries its layout.
static void apply_all(Fold fold, void *left, void *right, int count, MPI_Datatype type) {
    Layout plain = layout_describe(LAYOUT_PLAIN, type == MPI_BYTE ? 1 : 4, 1), *layout = &plain;
    int found = type == MPI_BYTE || type == MPI_UNSIGNED;
    if (!found)
        MPI_Type_get_attr(type, layout_key, &layout, &found);
    CHECK(found, "the user operation was given another type");
    for (long index = 0; index < (long)count * layout->group; index++) {
        long offset = layout_offset(layout, index);
        uint32_t first = value_load((char *)left + offset, layout->width);
        uint32_t second = value_load((char *)right + offset, layout->width);
        value_store((char *)right + offset, layout->width,
                    fold_apply(fold, layout->width, first, second));
    }
}

static void add(void *left, void *right, int *count, MPI_Datatype *type) {
    apply_all(FOLD_COMMUTATIVE, left, right, *count, *type);
}

static void compose(void *left, void *right, int *count, MPI_Datatype *type) {
    apply_all(FOLD_ORDERED, left, right, *count, *type);
}

static void create_key(void) {
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &layout_key, NULL);
}

MPI_Op fold_create(Fold fold, const Layout *layout) {
    if (fold == FOLD_PREDEFINED)
        return layout->width == 1 ? MPI_BXOR : MPI_SUM;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (layout->kind != LAYOUT_PLAIN)
        MPI_Type_set_attr(layout->type, layout_key, (void *)layout);
    MPI_Op op;
    MPI_Op_create(fold == FOLD_COMMUTATIVE ? add : compose, fold == FOLD_COMMUTATIVE, &op);
    return op;
}

void fold_free(Fold fold, MPI_Op *op) {
    if (fold != FOLD_PREDEFINED)
        MPI_Op_free(op);
}
