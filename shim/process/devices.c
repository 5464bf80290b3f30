#include "shim/process/devices.h"

#include "shim/process/loaded.h"

#include <dlfcn.h>
#include <stddef.h>

typedef struct {
    const char *query;   /* The MPI library's function that says whether it takes such buffers. */
    const char *runtime; /* A function of the vendor's driver or runtime library. */
} DeviceKind;

static const DeviceKind KINDS[] = {
    {"MPIX_Query_cuda_support", "cuInit"},
    {"MPIX_Query_rocm_support", "hipInit"},
    {"MPIX_Query_hip_support", "hipInit"},
    {"MPIX_Query_ze_support", "zeInit"},
};

/* A "no" from the library is not final: Open MPI 4.1 passes device buffers to UCX without knowing.
 * Nor is a runtime's absence, which a program may still open after MPI_Init. */
static bool kind_possible(const DeviceKind *kind) {
    int (*query)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, kind->query);
    return (query && query()) || loaded_find(kind->runtime, NULL);
}

bool devices_possible(void) {
    for (size_t i = 0; i < sizeof KINDS / sizeof *KINDS; i++)
        if (kind_possible(&KINDS[i]))
            return true;
    return false;
}
