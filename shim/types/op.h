/* An MPI operation on a datatype, as a Reducer. */
#pragma once

#include "policies/collective.h"
#include "shim/data/reducer.h"
#include "shim/types/layout.h"

typedef struct Op {
    Reducer reducer; /* first, so that it leads back to the rest */
    Operator kind;
    MPI_Op handle;
    const Layout *layout;
    /* The rest is set by op_hold. */
    MPI_Request type_hold;
    bool freed;  /* by the program, while in use */
    char *spare; /* room for operands in the program's layout */
    size_t spare_bytes;
    struct Op *prev, *next;
} Op;

/* False for what the shim leaves to the library: a bad operation, or one that MPI does not define
 * on the type. */
bool op_find(Op *op, MPI_Op handle, const Layout *layout);

/* The libraries saturate narrow sums and compare some integers with the wrong sign. */
bool op_is_faulty_in_libraries(const Op *op);

/* An op without a kernel needs its handles while it folds. Between these two calls they stay valid,
 * even if the program frees them. */
void op_hold(Op *op);
void op_release(Op *op);

/* The library's MPI_Op_free, put off while a call holds the operation. */
int op_free(MPI_Op *handle);
