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

/* OPERATOR_COUNT for any but a predefined one. */
static inline Operator operator_of(MPI_Op handle) {
    static const MPI_Op handles[OPERATOR_COUNT] = {
        [OPERATOR_SUM] = MPI_SUM,   [OPERATOR_MAX] = MPI_MAX,       [OPERATOR_MIN] = MPI_MIN,
        [OPERATOR_PROD] = MPI_PROD, [OPERATOR_LAND] = MPI_LAND,     [OPERATOR_LOR] = MPI_LOR,
        [OPERATOR_LXOR] = MPI_LXOR, [OPERATOR_BAND] = MPI_BAND,     [OPERATOR_BOR] = MPI_BOR,
        [OPERATOR_BXOR] = MPI_BXOR, [OPERATOR_MAXLOC] = MPI_MAXLOC, [OPERATOR_MINLOC] = MPI_MINLOC,
    };
    Operator found = 0;
    while (found < OPERATOR_COUNT && handles[found] != handle)
        found++;
    return found;
}

/* NULL unless MPI defines the operation on the type, and the shim has a kernel for it. */
static inline Kernel *op_kernel(MPI_Op handle, const Layout *layout) {
    Operator kind = operator_of(handle);
    return layout->operators & ONLY(kind) ? KERNELS[layout->element][kind] : NULL;
}

/* False for what the shim leaves to the library: a bad operation, or one that MPI does not define
 * on the type. */
bool op_find(Op *op, MPI_Op handle, const Layout *layout);

/* The libraries saturate narrow sums and compare some integers with the wrong sign. */
bool op_is_faulty_in_libraries(const Op *op);

/* An op without a kernel needs its handles while it folds. Between these two calls they stay valid,
 * even if the program frees them. */
void op_hold(Op *op);
void op_release(Op *op);

/* After op_hold, which keeps the type only where another thread could free it. */
void op_hold_type(Op *op);

/* The library's MPI_Op_free, put off while a call holds the operation. */
int op_free(MPI_Op *handle);
