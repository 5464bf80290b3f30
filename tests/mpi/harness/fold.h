// The operations of the harness's reductions, as arithmetic and as MPI handles.
#pragma once

#include "tests/mpi/harness/layout.h"

typedef enum {
    FOLD_PREDEFINED,  // MPI_SUM of words, MPI_BXOR of bytes
    FOLD_COMMUTATIVE, // the same, as a user operation
    FOLD_ORDERED,     // composition of affine maps: associative, not commutative
    FOLD_COUNT
} Fold;

uint32_t fold_apply(Fold fold, int width, uint32_t left, uint32_t right);

// One operation a thread at a time. A user operation insists on being given the layout's own type.
MPI_Op fold_create(Fold fold, const Layout *layout);
void fold_free(Fold fold, MPI_Op *op);
