/* One collective call, as the program made it. */
#pragma once

#include "policies/collective.h"
#include "shim/job/library.h"

/* One direction's arguments. A v-form has arrays in place of `count`. */
typedef struct {
    const void *address;
    MPI_Datatype type;
    MPI_Count count;
    const void *counts, *displacements;
    const MPI_Datatype *types; /* of a w-form, in place of `type` */
} Arguments;

/* Where an entry point was called from: its return address, and its caller's part of the stack. */
typedef struct {
    const void *address;
    const void *const *stack;
} Caller;

#ifdef COLLSHIM_SIMULATED
#define CALLER ((Caller){0})
#else
#define CALLER ((Caller){__builtin_return_address(0), __builtin_dwarf_cfa()})
#endif

typedef struct Call {
    Collective collective;
    bool wide; /* the arrays hold MPI_Count and MPI_Aint, not int */
    int root;
    MPI_Op op;
    MPI_Comm comm;
    Arguments send, receive; /* a broadcast has its buffer in both */
    Form form;
    MPI_Request *request; /* unless it is blocking */
    MPI_Info info;        /* if it is persistent */
    Caller caller;
} Call;

/* Unless the collective is varied, the arguments that describe one block on this rank. */
static inline const Arguments *call_block(const Call *call, int rank) {
    bool is_input = collective_has(call->collective, rank == call->root ? FROM_ROOT : TO_ROOT);
    return is_input ? &call->send : &call->receive;
}

/* Hands the call to the library as it came. */
int call_native_int(const Call *call);
int call_native_wide(const Call *call);
int call_native_barrier(const Call *call);

static inline int call_native(const Call *call) {
#if MPI_VERSION >= 4
    if (call->wide)
        return call_native_wide(call);
#endif
    return call_native_int(call);
}
