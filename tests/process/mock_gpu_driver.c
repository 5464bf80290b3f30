/* Looks like a GPU's driver library. It finds MOCK_GPU_COUNT devices, or else one. */
#include <stdlib.h>

int cuInit(unsigned flags) {
    return (int)flags;
}

int cuDeviceGetCount(int *count) {
    const char *text = getenv("MOCK_GPU_COUNT");
    *count = text ? (int)strtol(text, NULL, 10) : 1;
    return 0;
}
