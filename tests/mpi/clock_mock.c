#include "tests/mpi/clock_mock.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

static atomic_bool has_started;
static _Thread_local ClockMock mock;
static _Thread_local bool library_has_run;

static long setting(const char *name, long fallback) {
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : fallback;
}

EXPORTED ClockMock *clock_mock(void) {
    if (!mock.library_percent)
        mock.library_percent = setting("TEST_LIBRARY_PERCENT", 200);
    return &mock;
}

// The program calls this first, and the shim never does.
EXPORTED int MPI_Comm_rank(MPI_Comm comm, int *rank) {
    has_started = true;
    return PMPI_Comm_rank(comm, rank);
}

// Start-up lies TEST_AGE_SECONDS back: by default days, so that races have all the time they want.
EXPORTED double PMPI_Wtime(void) {
    static _Thread_local double now;
    static _Thread_local unsigned short noise[3];
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double origin = 1e4 * (rank % 3 - 1), step = 1e-6 * (double)setting("TEST_MICROSECONDS", 450);
    if (!has_started)
        return origin - (double)setting("TEST_AGE_SECONDS", 1000000);
    noise[2] += rank;
    step *= 1 + 0.01 * (double)setting("TEST_NOISE_PERCENT", 30) * erand48(noise);
    step *= library_has_run ? 0.01 * (double)clock_mock()->library_percent : 1;
    library_has_run = false;
    now += step / (1 + rank % 4);
    return origin + now;
}

// With both names here, the shim takes this file for the library.
#define COUNTED(name, counts, parameters, arguments)       \
    EXPORTED int PMPI_##name parameters {                  \
        __typeof__(PMPI_##name) *real;                     \
        *(void **)&real = dlsym(RTLD_NEXT, "PMPI_" #name); \
        mock.library_calls += (counts);                    \
        library_has_run |= (counts);                       \
        return real arguments;                             \
    }                                                      \
    EXPORTED int MPI_##name parameters __attribute__((alias("PMPI_" #name)));

#define IN const void *in, int in_count, MPI_Datatype in_type
#define OUT void *out, int out_count, MPI_Datatype out_type
#define IN_VARIED const void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type
#define OUT_VARIED void *out, const int out_counts[], const int out_places[], MPI_Datatype out_type
#define FOLD const void *in, void *out, int count, MPI_Datatype type, MPI_Op op

COUNTED(Bcast, true, (OUT, int root, MPI_Comm comm), (out, out_count, out_type, root, comm))
COUNTED(Reduce, true, (FOLD, int root, MPI_Comm comm), (in, out, count, type, op, root, comm))
COUNTED(Allreduce, type != MPI_UINT64_T && op != MPI_MAX, (FOLD, MPI_Comm comm),
        (in, out, count, type, op, comm))
COUNTED(Reduce_scatter_block, true, (FOLD, MPI_Comm comm), (in, out, count, type, op, comm))
COUNTED(Allgatherv, true, (IN, OUT_VARIED, MPI_Comm comm),
        (in, in_count, in_type, out, out_counts, out_places, out_type, comm))
COUNTED(Alltoall, true, (IN, OUT, MPI_Comm comm),
        (in, in_count, in_type, out, out_count, out_type, comm))
COUNTED(Alltoallv, true, (IN_VARIED, OUT_VARIED, MPI_Comm comm),
        (in, in_counts, in_places, in_type, out, out_counts, out_places, out_type, comm))
COUNTED(Gather, true, (IN, OUT, int root, MPI_Comm comm),
        (in, in_count, in_type, out, out_count, out_type, root, comm))
COUNTED(Gatherv, true, (IN, OUT_VARIED, int root, MPI_Comm comm),
        (in, in_count, in_type, out, out_counts, out_places, out_type, root, comm))
COUNTED(Scatter, true, (IN, OUT, int root, MPI_Comm comm),
        (in, in_count, in_type, out, out_count, out_type, root, comm))
COUNTED(Scatterv, true, (IN_VARIED, OUT, int root, MPI_Comm comm),
        (in, in_counts, in_places, in_type, out, out_count, out_type, root, comm))
