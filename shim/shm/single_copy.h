/* Reading another rank's memory in one copy, where the kernel allows it and where that pays. The
 * kernel pins each page that it copies, which on some machines costs more than a second copy. */
#pragma once

#include "shim/data/buffer.h"

enum { SINGLE_COPY_FROM_BYTES = 64 << 10 };

/* The time of such a read in ordinary copies, the same on all ranks of a node: infinity where it is
 * forbidden, and 0 where the user insists. */
extern __attribute__((visibility("hidden"))) float single_copy_cost;

/* Times it within this process. */
float single_copy_measure(void);

/* Copies `bytes` from an address in process `pid` into a buffer, as far as they fit. It can fail at
 * any time, for example once that process has changed its user or mapped a device. Under a seccomp
 * filter, which might kill the caller, it fails without trying. */
bool single_copy_read(int pid, const char *address, size_t bytes, const Buffer *to);
