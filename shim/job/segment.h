/* The node's one segment of shared memory. Nothing is left behind however the job ends. */
#pragma once

#include "policies/settings.h"
#include "shim/job/library.h"
#include "shim/shm/arena.h"

/* This rank's part of it, which has no mailboxes if there is no segment. */
extern __attribute__((visibility("hidden"))) Arena arena;

/* Collective over the ranks of a real node. Returns the size, which is 0 if any of them failed. */
size_t segment_open(MPI_Comm machine, uint64_t limit);
void segment_close(void);

/* Collective too: sets single_copy_cost. */
void segment_probe_single_copy(MPI_Comm machine, SingleCopy wanted);
