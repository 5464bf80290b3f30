/* The processors and the cache that the kernel gives this process. */
#pragma once

#include <sched.h>
#include <stdint.h>

/* How many of these ranks can run at once, given their masks. */
int probe_processors(const cpu_set_t *masks, int count);

/* The whole processors that this process's CPU quota allows, or 0 if it has none. */
int probe_quota(void);

/* Bytes of the L3 cache that this thread runs on, or 0. The C library may tell the sum of a
 * package's. */
uint64_t probe_cache_bytes(void);
