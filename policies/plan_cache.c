#include "policies/plan_cache.h"

#include "base/memory.h"
#include "policies/schedule.h"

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
    Key key;
    size_t bytes;
    atomic_int users;
    CachedPlan *prev, *next;
    UT_hash_handle hh;
};

static size_t entry_bytes(const Plan *plan, int ranks) {
    size_t bytes = sizeof(CachedPlan);
    for (const Lane *lane = plan->lane; lane < plan->lane + plan->lanes; lane++)
        bytes += lane->count * sizeof(Step) +
                 (size_t)ranks * sizeof(int) * (!!lane->order + !!lane->result_order);
    return bytes;
}

void plan_release(const Plan *plan) {
    CachedPlan *entry = (CachedPlan *)plan;
    if (atomic_fetch_sub_explicit(&entry->users, 1, memory_order_acq_rel) == 1) {
        plan_free(&entry->plan);
        free(entry);
    }
}

static void drop_oldest(PlanCache *cache) {
    CachedPlan *entry = cache->by_age;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): both lists have the same entries. */
    HASH_DEL(cache->table, entry);
    DL_DELETE(cache->by_age, entry);
    cache->count--;
    cache->bytes -= entry->bytes;
    plan_release(&entry->plan);
}

static CachedPlan *add_entry(PlanCache *cache, const Key *key, const Task *task) {
    CachedPlan *entry = allocate(1, sizeof *entry);
    Schedule schedule = schedule_create(key->strategy, task);
    entry->plan = schedule_plan(&schedule, key->rank, key->staged);
    schedule_free(&schedule);
    entry->key = *key;
    entry->bytes = entry_bytes(&entry->plan, task->topology->ranks);
    atomic_init(&entry->users, 1);
    while (cache->table && (cache->count >= PLAN_CACHE_MAX_PLANS ||
                            cache->bytes + entry->bytes > PLAN_CACHE_MAX_BYTES))
        drop_oldest(cache);
    HASH_ADD(hh, cache->table, key, sizeof *key, entry);
    cache->count++;
    cache->bytes += entry->bytes;
    return entry;
}

const Plan *plan_cache_acquire(PlanCache *cache, const Strategy *strategy, const Task *task,
                               int rank, bool staged) {
    Key key = {strategy, task->parameters, (int)task->collective, task->root, rank, staged};
    key.parameters.segment = 0;
    /* The newest entry, at the tail, is usually the one. */
    CachedPlan *entry = cache->by_age ? cache->by_age->prev : NULL;
    if (!entry || memcmp(&entry->key, &key, sizeof key) != 0) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): no byte is unset. */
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
