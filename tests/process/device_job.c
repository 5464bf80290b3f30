/* device_job host|device [DRIVER]: two broadcasts and two allreduces with the buffer in that place,
 * and a barrier. DRIVER is a library to open privately first, as a Python module would. */
#include "tests/process/mock_gpu_mpi.h"
#include "tests/process/workload.h"

#include <dlfcn.h>
#include <mpi.h>
#include <string.h>

enum { CAPACITY = MOCK_GPU_BYTES / sizeof(int) };

static void run_size(int *buffer, int count) {
    int *view = mock_gpu_to_host(buffer), ranks = workload_ranks();
    for (int i = 0; i < count; i++)
        view[i] = workload_rank() + i;
    MPI_Bcast(buffer, count, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, buffer, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        workload_require(view[i] == ranks * (1 + i), "wrong result");
}

int main(int argc, char **argv) {
    bool driver_ready = argc < 3 || dlopen(argv[2], RTLD_NOW | RTLD_LOCAL);
    MPI_Init(&argc, &argv);
    workload_require(driver_ready, "cannot open the driver");
    static int host[CAPACITY];
    int *buffer = strcmp(argv[1], "device") == 0 ? mock_gpu_allocate() : host;
    run_size(buffer, 2);
    run_size(buffer, CAPACITY);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
