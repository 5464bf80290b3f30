/* One rank's plans for one topology, with the least recently used dropped at a bound. The caller
 * locks if threads share a cache. */
#pragma once

#include "policies/strategy.h"

#include <stddef.h>

enum { PLAN_CACHE_MAX_PLANS = 1024, PLAN_CACHE_MAX_BYTES = 16 << 20 };

typedef struct CachedPlan CachedPlan;

/* Starts zeroed. */
typedef struct {
    CachedPlan *table, *by_age;
    int count;
    size_t bytes;
} PlanCache;

/* The plan stays valid until it is released, even if the cache drops it meanwhile. */
const Plan *plan_cache_acquire(PlanCache *cache, const Strategy *strategy, const Task *task,
                               int rank, bool staged);

/* Needs no lock. */
void plan_release(const Plan *plan);

void plan_cache_free(PlanCache *cache);
