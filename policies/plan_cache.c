#include "policies/plan_cache.h"

#include "policies/schedule.h"
#include "topo/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <uthash.h>
#include <utlist.h>

typedef struct {
    const Strategy *strategy;
    Parameters parameters;
    int collective, root, rank, staged;
} Key;

struct CachedPlan {
    Plan plan; /* first, so that a plan leads back to its entry */
    Key key = {strategy, task->parameters, (int)task->collective, task->root, rank, staged};
    key.parameters.segment = 0;
    /* The newest entry, at the tail, is usually the one. */
    CachedPlan *entry = cache->by_age ? cache->by_age->prev : NULL;
    if (!entry || memcmp(&entry->key, &key, sizeof key) != 0) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it misreads bytes. */
        HASH_FIND(hh, cache->table, &key, sizeof key, entry);
        if (entry)
            DL_DELETE(cache->by_age, entry);
        else
            entry = add_entry(cache, &key, task);
        DL_APPEND(cache->by_age, entry);
    }
    atomic_fetch_add_explicit(&entry->users, 1, memory_order_relaxed);
    return &entry->plan;
}

void plan_cache_free(PlanCache *cache) {
    while (cache->table)
        drop_oldest(cache);
}
