/* Tells whether buffers might be on a GPU, where the shim must not touch them. */
#pragma once

#include <stdbool.h>

/* Whether this process can reach a GPU. Call it after the library's MPI_Init.
 * Ranks may answer differently, so the caller must agree on the result. */
bool devices_possible(void);
