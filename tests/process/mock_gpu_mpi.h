/* Makes the MPI library GPU-aware, for MPI_Bcast and MPI_Allreduce on a pretend device.
 *
 * A device address faults on any access. The mock, which sits between the shim and the library,
 * swaps it for one that works. MPIX_Query_cuda_support says yes where MOCK_GPU_AWARE is set. */
#pragma once

enum { MOCK_GPU_BYTES = 1 << 20 };

/* The device's address of its one buffer. */
void *mock_gpu_allocate(void);

/* A usable address for a device address. Host addresses come back unchanged. */
void *mock_gpu_to_host(const void *address);
