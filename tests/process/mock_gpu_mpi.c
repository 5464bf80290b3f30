#include "tests/process/mock_gpu_mpi.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

static char *device;
static _Alignas(64) char backing[MOCK_GPU_BYTES];

void *mock_gpu_allocate(void) {
    device = mmap(NULL, MOCK_GPU_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return device;
}

void *mock_gpu_to_host(const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)device;
    return device && offset < MOCK_GPU_BYTES ? backing + offset : (void *)address;
}

int MPIX_Query_cuda_support(void) {
    return getenv("MOCK_GPU_AWARE") != NULL;
}

#define LIBRARY(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

int PMPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    return LIBRARY(PMPI_Bcast)(mock_gpu_to_host(buffer), count, type, root, comm);
}

int PMPI_Allreduce(const void *send, void *receive, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm) {
    return LIBRARY(PMPI_Allreduce)(mock_gpu_to_host(send), mock_gpu_to_host(receive), count, type,
                                   op, comm);
}

/* As in a real MPI library, each function has two names. */
#pragma weak MPI_Bcast = PMPI_Bcast
#pragma weak MPI_Allreduce = PMPI_Allreduce
