/* Applies a reduction's operation to packed elements. */
#pragma once

#include "policies/groups.h"
#include "shim/data/buffer.h"
#include "shim/data/kernels.h"

/* The terms of one fold, which all have the length of `own`. That one is a Buffer, so that it need
 * not be packed first. `out` may be exactly `own` or any other term. */
typedef struct {
    int count, own_term;
    const Term *terms;
    const char *const *packed; /* by term */
    Buffer own, out;
} Fold;

typedef struct Reducer {
    Kernel *kernel; /* NULL for an operation that only the MPI library can apply... */
    void (*fold_by_library)(struct Reducer *reducer, const Fold *fold); /* ...as this does */
    size_t element_bytes;                                               /* at least 1 */
    bool commutative;
    bool exact; /* the order of folding cannot change the bits */
} Reducer;

/* Folds at least two terms. */
void reducer_fold_terms(Reducer *reducer, const Fold *fold);

/* out = left (op) right, where `own` is one of the two and `other` is packed. */
static inline void reducer_fold_pair(Reducer *reducer, Buffer out, Buffer own, const char *other,
                                     bool own_is_left) {
    static const Term terms[2] = {{.merges = 0}, {.merges = 1}};
    if (reducer->kernel && !own.map && !out.map && out.store != STORE_STREAMING)
        reducer->kernel(out.address, own_is_left ? own.address : other,
                        own_is_left ? other : own.address, own.bytes);
    else
        reducer_fold_terms(
            reducer, &(Fold){2, !own_is_left, terms, (const char *[]){other, other}, own, out});
}

/* More than any fold's stack of operands needs: it grows with the logarithm of the terms. */
enum { FOLD_MAX_DEPTH = 32 };

static inline int fold_depth(const Fold *fold) {
    int deepest = 0;
    for (int term = 0, depth = 0; term < fold->count; depth -= fold->terms[term++].merges)
        if (++depth > deepest)
            deepest = depth;
    return deepest;
}
