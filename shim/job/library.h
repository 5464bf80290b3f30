/* The MPI library's own versions of the functions that the shim replaces. The shim calls all other
 * MPI functions by their PMPI_ names, so that a profiling tool sees only the program's calls. */
#pragma once

#include <mpi.h>
#include <stdint.h>

/* A number of so many bits from a handle, which is a pointer in some libraries and an int in
 * others. */
#define HANDLE_HASH(handle, bits) ((uintptr_t)(handle)*0x9E3779B97F4A7C15U >> (64 - (bits)))

/* clang-format off */
#define COUNTED_FUNCTIONS(X, suffix)                                                               \
    X(Bcast##suffix) X(Reduce##suffix) X(Allreduce##suffix) X(Allgather##suffix)                   \
    X(Allgatherv##suffix) X(Alltoall##suffix) X(Alltoallv##suffix) X(Gather##suffix)               \
    X(Gatherv##suffix) X(Scatter##suffix) X(Scatterv##suffix) X(Reduce_scatter##suffix)            \
    X(Reduce_scatter_block##suffix)

#if MPI_VERSION >= 4
#define LARGE_COUNT_FUNCTIONS(X) COUNTED_FUNCTIONS(X, _c)
#else
#define LARGE_COUNT_FUNCTIONS(X)
#endif

#define CONSTRUCTORS(X)                                                                            \
    X(Comm_split) X(Comm_split_type) X(Comm_dup) X(Comm_dup_with_info) X(Comm_create)              \
    X(Comm_create_group) X(Cart_create) X(Cart_sub) X(Graph_create) X(Dist_graph_create)           \
    X(Dist_graph_create_adjacent) X(Intercomm_create) X(Intercomm_merge)

#define REPLACED_FUNCTIONS(X)                                                                      \
    COUNTED_FUNCTIONS(X, ) LARGE_COUNT_FUNCTIONS(X) X(Barrier) X(Scan) X(Exscan) X(Alltoallw)      \
    CONSTRUCTORS(X) X(Init) X(Init_thread) X(Finalize) X(Abort) X(Comm_free) X(Comm_disconnect)    \
    X(Comm_set_attr) X(Op_free) X(Iprobe) X(Improbe)
/* clang-format on */

#define FUNCTION_POINTER(name) __typeof__(PMPI_##name) *(name);
typedef struct {
    REPLACED_FUNCTIONS(FUNCTION_POINTER)
} Functions;

#pragma GCC visibility push(hidden)
extern Functions library;
/* The wrappers of a PMPI tool that comes after the shim in the link order; otherwise NULL. */
extern Functions later_tool;
#pragma GCC visibility pop

/* Fills both tables. It runs on load, and again in MPI_Init, which may come first. */
void library_resolve(void);
