/* Applies a reduction's operation to packed elements. */
#pragma once

#include "shim/data/kernels.h"
#include "shim/data/layout.h"

enum { FOLD_TILE_BYTES = 8 << 10 };

typedef struct {
    Kernel *kernel; /* NULL for a user's operation */
    Operation operation;
    MPI_Op op;
    const Layout *layout;
    bool commutative;
    bool exact; /* the order of folding cannot change the bits */
} Folder;

/* False for what the shim leaves to the library: a bad operation, or one that MPI does not define
 * on the type. */
bool folder_find(Folder *folder, MPI_Op op, const Layout *layout);

/* out = left (op) right; `out` may be one of the two. `bytes` are whole elements. */
void fold(const Folder *folder, char *out, const char *left, const char *right, size_t bytes);

/* Folds at least two inputs in the reproducible order, ((0 1) (2 3)) ((4 5) 6). `out` may be one
 * of them. An element must fit in FOLD_TILE_BYTES. */
void fold_all(const Folder *folder, char *out, const char *const *inputs, int count, size_t bytes);
