/* Reading another rank's memory in one copy, where the kernel allows it and where that pays. The
 * kernel pins each page that it copies, which on some machines costs more than a second copy. */
#pragma once

#include "policies/settings.h"
#include "shim/data/buffer.h"

enum { DIRECT_FROM_BYTES = 64 << 10 };

/* Collective over the ranks of a real node. Returns the time of one such read in ordinary copies,
 * the same on all of them: infinity where containers or Yama forbid it, 0 where the user insists.
 */
float direct_probe(MPI_Comm machine, SingleCopy wanted);

/* Whether a direct read of `source` is better than so many ordinary copies. */
bool direct_pays(const Buffer *source, float copies);

/* Copies `bytes` from an address in process `pid` into a buffer, as far as they fit. It can fail at
 * any time, for example once that process has changed its user or mapped a device. */
bool direct_read(int pid, const char *address, size_t bytes, const Buffer *to);
