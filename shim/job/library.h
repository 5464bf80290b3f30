/* The MPI library's own versions of the functions that the shim replaces. The shim calls all other
 * MPI functions by their PMPI_ names, so that a profiling tool sees only the program's calls. */
#pragma once

#include "shim/job/names.h"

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

/* clang-format off */
#define IN_ALL_FORMS(X, Name, name, suffix) \
    X(MPI_, Name##suffix) IF_NONBLOCKING(X(MPI_, I##name##suffix)) \
    IF_PERSISTENT(X(PERSISTENT_PREFIX, Name##_init##suffix))

/* clang-format on */

#if MPI_VERSION >= 4
#define LARGE_COUNT_FUNCTIONS(X) COUNTED_FUNCTIONS(X, _c)
#else
#define LARGE_COUNT_FUNCTIONS(X)
#endif

#define FUNCTION_POINTER(prefix, name) __typeof__(PROFILING(prefix, name)) *(name);
typedef struct {
    REPLACED_FUNCTIONS(FUNCTION_POINTER)
} Functions;

extern __attribute__((visibility("hidden"))) Functions library;
