/* Reading another rank's memory in one copy, where the kernel allows it. */
#pragma once

#include "shim/data/buffer.h"

extern size_t DIRECT_FROM_BYTES; // TUNE

/* The same on all ranks of a node. */
extern __attribute__((visibility("hidden"))) bool direct_allowed;

/* Collective over the ranks of a real node: containers and Yama often forbid it. */
bool direct_probe(MPI_Comm machine, bool wanted);

/* Copies `bytes` from an address in process `pid` into a buffer, as far as they fit. Returns an MPI
 * error code. */
int direct_read(int pid, const char *address, size_t bytes, const Buffer *to, size_t offset);
