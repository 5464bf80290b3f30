// The plan cache gives the plan that was asked for, and stays within its bounds.
#include "tests/unit/support.h"

#include "policies/plan_cache.h"

// Only for comparing: the plan has been released.
static const Plan *touch(PlanCache *cache, const char *name, Task task, int rank) {
    const Plan *plan = plan_cache_acquire(cache, strategy_find(name), &task, rank, false);
    plan_release(plan);
    assert_in_range(cache->count, 1, PLAN_CACHE_MAX_PLANS);
    assert_in_range(cache->bytes, 1, PLAN_CACHE_MAX_BYTES);
    return plan;
}

TEST(all_that_shapes_a_plan_is_in_its_key) {
    PlanCache cache = {0};
    Topology topology = topology_even(8, 2, NULL);
    Task task = {&topology, BCAST, .root = 0};
    const Plan *first = touch(&cache, "tree", task, 7);
    touch(&cache, "ring", task, 7);
    touch(&cache, "tree", task, 6);
    touch(&cache, "tree", (Task){&topology, REDUCE, .root = 0}, 7);
    touch(&cache, "tree", (Task){&topology, BCAST, .root = 1}, 7);
    touch(&cache, "tree", (Task){&topology, BCAST, .parameters.degree = 3}, 7);
    plan_release(plan_cache_acquire(&cache, strategy_find("tree"), &task, 7, true));
    assert_int_equal(cache.count, 7);
    task.parameters.segment = 4096;
    assert_ptr_equal(touch(&cache, "tree", task, 7), first);
    assert_int_equal(cache.count, 7);
    plan_cache_free(&cache);
    topology_free(&topology);
}

TEST(a_plan_in_use_outlives_its_place_and_a_popular_one_keeps_it) {
    enum { RANKS = 2 * PLAN_CACHE_MAX_PLANS };
    PlanCache cache = {0};
    Topology topology = topology_even(RANKS, 1, NULL);
    Task task = {&topology, BCAST, .root = 5};
    const Plan *held = plan_cache_acquire(&cache, strategy_find("flat"), &task, 0, false);
    const Plan *popular = plan_cache_acquire(&cache, strategy_find("ring"), &task, 0, false);
    for (int root = 6; root < RANKS; root++) {
        touch(&cache, "flat", (Task){&topology, BCAST, .root = root}, 0);
        assert_ptr_equal(touch(&cache, "ring", task, 0), popular);
    }
    assert_int_equal(cache.count, PLAN_CACHE_MAX_PLANS);
    assert_ptr_not_equal(touch(&cache, "flat", task, 0), held);
    plan_cache_free(&cache);
    assert_int_equal(plan_parent(held, 0), 5);
    plan_release(held);
    plan_release(popular);
    topology_free(&topology);
}

TEST(long_plans_meet_the_bound_on_bytes_first) {
    PlanCache cache = {0};
    Topology topology = topology_even(100000, 1, NULL);
    for (int root = 0; root < 20; root++)
        touch(&cache, "flat", (Task){&topology, GATHER, .root = root}, root);
    assert_in_range(cache.count, 2, PLAN_CACHE_MAX_BYTES / (99999 * sizeof(Step)));
    plan_cache_free(&cache);
    assert_int_equal(cache.bytes, 0);
    topology_free(&topology);
}
