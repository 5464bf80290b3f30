/* paired-bench COLLECTIVE SECONDS BYTES...: the speed-up of a preloaded shim over the MPI library,
 * from batches that alternate in one process. Where ranks share processors, two launches of one
 * program can differ by a quarter, and this takes that out. The collective `life` is a split, an
 * allreduce and a free. Each size first gets the calls that `auto` needs to settle. */
#include "tools/bench/median.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SETTLING_CALLS = 220, PAIRS = 21 };

#define FUNCTIONS(X) \
    X(Bcast) X(Reduce) X(Allreduce) X(Allgather) X(Alltoall) X(Barrier) X(Comm_split) X(Comm_free)

#define POINTER(name) __typeof__(MPI_##name) *(name);
typedef struct {
    FUNCTIONS(POINTER)
} Functions;

static Functions shim, library;
static const char *collective;
static double *input, *output;
static int ranks;

static void find_functions(void) {
    Dl_info info;
    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &info);
    void *handle = dlopen(info.dli_fname, RTLD_NOW);
#define FIND(name)          \
    shim.name = MPI_##name; \
    *(void **)&library.name = dlsym(handle, "PMPI_" #name);
    FUNCTIONS(FIND)
}

static void call(const Functions *by, int count, int root) {
    MPI_Comm comm = MPI_COMM_WORLD;
    if (!strcmp(collective, "bcast")) {
        by->Bcast(output, count, MPI_DOUBLE, root, comm);
    } else if (!strcmp(collective, "reduce")) {
        by->Reduce(input, output, count, MPI_DOUBLE, MPI_SUM, root, comm);
    } else if (!strcmp(collective, "allreduce")) {
        by->Allreduce(input, output, count, MPI_DOUBLE, MPI_SUM, comm);
    } else if (!strcmp(collective, "allgather")) {
        by->Allgather(input, count, MPI_DOUBLE, output, count, MPI_DOUBLE, comm);
    } else if (!strcmp(collective, "alltoall")) {
        by->Alltoall(input, count, MPI_DOUBLE, output, count, MPI_DOUBLE, comm);
    } else if (!strcmp(collective, "life")) {
        by->Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
        by->Allreduce(input, output, count, MPI_DOUBLE, MPI_SUM, comm);
        by->Comm_free(&comm);
    } else {
        fputs("paired-bench: valid: bcast, reduce, allreduce, allgather, alltoall, life\n", stderr);
        MPI_Abort(comm, 2);
    }
}

/* The slowest rank's time for one call. The root rotates. */
static double time_batch(const Functions *by, int count, int calls) {
    library.Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < calls; i++)
        call(by, count, i % ranks);
    double seconds = (MPI_Wtime() - start) / calls;
    library.Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static double measure(int count, double budget) {
    input = calloc((size_t)count * ranks, sizeof *input);
    output = calloc((size_t)count * ranks, sizeof *output);
    double each = time_batch(&shim, count, SETTLING_CALLS), ratios[PAIRS];
    int calls = (int)(budget / (2 * PAIRS) / each) + 2;
    for (int pair = 0; pair < PAIRS; pair++) {
        double first = time_batch(pair % 2 ? &shim : &library, count, calls);
        double second = time_batch(pair % 2 ? &library : &shim, count, calls);
        ratios[pair] = pair % 2 ? second / first : first / second;
    }
    free(input);
    free(output);
    return median(ratios, PAIRS);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    find_functions();
    if (argc < 4 && rank == 0)
        fputs("Usage: paired-bench COLLECTIVE SECONDS BYTES...\n", stderr);
    for (int i = 3; i < argc; i++) {
        collective = argv[1];
        int count = (int)(strtol(argv[i], NULL, 10) + 7) / (int)sizeof(double);
        double speedup = measure(count, strtod(argv[2], NULL));
        if (rank == 0)
            printf("%s %s %.2f\n", collective, argv[i], speedup);
    }
    MPI_Finalize();
    return argc < 4 ? 2 : 0;
}
