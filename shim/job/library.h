/* The MPI library's own versions of the functions that the shim replaces. The shim calls all other
 * MPI functions by their PMPI_ names, so that a profiling tool sees only the program's calls. */
#pragma once

#include <mpi.h>
#include <stdint.h>

/* A number of so many bits from a handle, which is a pointer in some libraries and an int in
 * others. */
#define HANDLE_HASH(handle, bits) ((uintptr_t)(handle)*0x9E3779B97F4A7C15U >> (64 - (bits)))

/* Open MPI 4 has the persistent collectives as an extension. In SimGrid only blocking ones are
 * replaced. */
#if defined(COLLSHIM_SIMULATED)
#define HAS_NONBLOCKING 0
#else
#define HAS_NONBLOCKING 1
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION == 4
#include <mpi-ext.h>
#endif
#endif

#if defined(OMPI_HAVE_MPI_EXT_PCOLLREQ) && OMPI_MAJOR_VERSION == 4
#define HAS_PERSISTENT 1
#define PERSISTENT_PREFIX MPIX_
#elif HAS_NONBLOCKING && (MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5))
#define HAS_PERSISTENT 1
#define PERSISTENT_PREFIX MPI_
#else
#define HAS_PERSISTENT 0
#endif

#if HAS_NONBLOCKING
#define IF_NONBLOCKING(...) __VA_ARGS__
#else
#define IF_NONBLOCKING(...)
#endif
#if HAS_PERSISTENT
#define IF_PERSISTENT(...) __VA_ARGS__
#else
#define IF_PERSISTENT(...)
#endif

#define JOINED(first, second) first##second
#define JOIN(first, second) JOINED(first, second)
#define QUOTED(name) #name
#define QUOTE(name) QUOTED(name)
#define PROFILING(prefix, name) JOIN(JOIN(P, prefix), name)

/* X gets a prefix, such as MPI_, and the rest of a name. */
/* clang-format off */
#define IN_ALL_FORMS(X, Name, name, suffix) \
    X(MPI_, Name##suffix) IF_NONBLOCKING(X(MPI_, I##name##suffix)) \
    IF_PERSISTENT(X(PERSISTENT_PREFIX, Name##_init##suffix))

#define COUNTED_FUNCTIONS(X, suffix) \
    IN_ALL_FORMS(X, Bcast, bcast, suffix) \
    IN_ALL_FORMS(X, Reduce, reduce, suffix) \
    IN_ALL_FORMS(X, Allreduce, allreduce, suffix) \
    IN_ALL_FORMS(X, Allgather, allgather, suffix) \
    IN_ALL_FORMS(X, Allgatherv, allgatherv, suffix) \
    IN_ALL_FORMS(X, Alltoall, alltoall, suffix) \
    IN_ALL_FORMS(X, Alltoallv, alltoallv, suffix) \
    IN_ALL_FORMS(X, Alltoallw, alltoallw, suffix) \
    IN_ALL_FORMS(X, Gather, gather, suffix) \
    IN_ALL_FORMS(X, Gatherv, gatherv, suffix) \
    IN_ALL_FORMS(X, Scatter, scatter, suffix) \
    IN_ALL_FORMS(X, Scatterv, scatterv, suffix) \
    IN_ALL_FORMS(X, Reduce_scatter, reduce_scatter, suffix) \
    IN_ALL_FORMS(X, Reduce_scatter_block, reduce_scatter_block, suffix) \
    IN_ALL_FORMS(X, Scan, scan, suffix) \
    IN_ALL_FORMS(X, Exscan, exscan, suffix) \
    IN_ALL_FORMS(X, Neighbor_allgather, neighbor_allgather, suffix) \
    IN_ALL_FORMS(X, Neighbor_allgatherv, neighbor_allgatherv, suffix) \
    IN_ALL_FORMS(X, Neighbor_alltoall, neighbor_alltoall, suffix) \
    IN_ALL_FORMS(X, Neighbor_alltoallv, neighbor_alltoallv, suffix) \
    IN_ALL_FORMS(X, Neighbor_alltoallw, neighbor_alltoallw, suffix)

#if MPI_VERSION >= 4
#define LARGE_COUNT_FUNCTIONS(X) COUNTED_FUNCTIONS(X, _c)
#else
#define LARGE_COUNT_FUNCTIONS(X)
#endif

#define CONSTRUCTORS(X) \
    X(MPI_, Comm_split) X(MPI_, Comm_split_type) X(MPI_, Comm_dup) X(MPI_, Comm_dup_with_info) \
    X(MPI_, Comm_create) X(MPI_, Comm_create_group) X(MPI_, Cart_create) X(MPI_, Cart_sub) \
    X(MPI_, Graph_create) X(MPI_, Dist_graph_create) X(MPI_, Dist_graph_create_adjacent) \
    X(MPI_, Intercomm_create) X(MPI_, Intercomm_merge)

#define REPLACED_FUNCTIONS(X) \
    COUNTED_FUNCTIONS(X, ) LARGE_COUNT_FUNCTIONS(X) IN_ALL_FORMS(X, Barrier, barrier, ) \
    CONSTRUCTORS(X) X(MPI_, Init) X(MPI_, Init_thread) X(MPI_, Finalize) X(MPI_, Abort) \
    X(MPI_, Comm_free) X(MPI_, Comm_disconnect) X(MPI_, Comm_set_attr) X(MPI_, Op_free) \
    X(MPI_, Iprobe) X(MPI_, Improbe) X(MPI_, Start) X(MPI_, Startall) X(MPI_, Request_free)
/* clang-format on */

#define FUNCTION_POINTER(prefix, name) __typeof__(PROFILING(prefix, name)) *(name);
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
