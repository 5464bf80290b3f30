// The other tests trust the checker, so it must reject each way in which a plan can be wrong.
#include "tests/unit/support.h"

#include <stdio.h>

// A rank's steps as text: "s1" sends to rank 1, "r" receives, "<" and ">" fold the peer's data on
// that side, and ";" ends a round.
static Plan plan_of(const char *text) {
    static const char kinds[] = {[STEP_SEND] = 's',
                                 [STEP_RECEIVE] = 'r',
                                 [STEP_FOLD_LEFT] = '<',
                                 [STEP_FOLD_RIGHT] = '>',
                                 0};
    Plan plan = {.blocks = 1, .depth = 1, .lanes = 1};
    for (; *text; text++) {
        const char *kind = strchr(kinds, *text);
        if (kind)
            lane_add(plan.lane, (StepKind)(kind - kinds), text[1] - '0', range_of(0, 1));
        if (*text == ';')
            lane_end_round(plan.lane);
    }
    return plan;
}

static Verdict verdict;

// The checker's complaint about three ranks' plans, or "".
static const char *judge(Collective collective, const char *zero, const char *one,
                         const char *two) {
    static Problem problem;
    Topology topology = topology_even(3, 1, NULL);
    Plan plans[] = {plan_of(zero), plan_of(one), plan_of(two)};
    bool good = plans_check(&(Task){&topology, collective, .root = 0}, plans, &verdict, &problem);
    for (int rank = 0; rank < 3; rank++)
        plan_free(&plans[rank]);
    topology_free(&topology);
    return good ? "" : problem.text;
}

TEST(right_plans_pass_with_their_depth) {
    assert_string_equal(judge(BCAST, "s1 s2", "r0", "r0"), "");
    assert_int_equal(verdict.depth, 1);
    assert_string_equal(judge(BCAST, "s1", "r0; s2", "r1"), "");
    assert_int_equal(verdict.depth, 2);
}

TEST(waiting_for_ever_is_found) {
    assert_contains(judge(BCAST, "s1", "r0", "r1"), "for ever");
    assert_contains(judge(BCAST, "s1 s2", "r0; s2", "r0"), "for ever");
    // This one would finish if sends were buffered.
    assert_contains(judge(ALLREDUCE, "s1; >1", "s0; <0", ""), "for ever");
}

TEST(each_block_must_arrive_exactly_once) {
    assert_contains(judge(BCAST, "s1", "r0", ""), "rank 2 ends with block 0 wrong");
    assert_contains(judge(BCAST, "s1", "s2; r0", "r1"), "rank 2 ends with block 0 wrong");
    assert_contains(judge(BCAST, "s1 s2", "r0; s2", "r0; r1"), "twice");
    assert_contains(judge(REDUCE, ">1", "s0", ""), "wrong");
    assert_contains(judge(REDUCE, ">1 >2", ">2; s0", "s1 s0"), "wrong");
}

TEST(a_receive_may_not_overwrite_a_send) {
    assert_contains(judge(BCAST, "s1", "r0 s2", "r1"), "in use");
}

TEST(a_barrier_must_hear_from_everyone) {
    assert_string_equal(judge(BARRIER, ">1 >2; s1 s2", "s0; r0", "s0; r0"), "");
    assert_contains(judge(BARRIER, ">1 >2", "s0", "s0"), "wrong");
    assert_contains(judge(BARRIER, "", "", ""), "wrong");
}

TEST(fold_order_is_followed) {
    assert_string_equal(judge(REDUCE, ">1 >2", "s0", "s0"), "");
    assert_true(verdict.in_rank_order);
    uint64_t leftward = verdict.grouping;
    assert_string_equal(judge(REDUCE, ">1", ">2; s0", "s1"), "");
    assert_true(verdict.in_rank_order);
    assert_int_not_equal(verdict.grouping, leftward);
    assert_string_equal(judge(REDUCE, ">2 >1", "s0", "s0"), "");
    assert_false(verdict.in_rank_order);
    assert_string_equal(judge(REDUCE, "<1 >2", "s0", "s0"), "");
    assert_false(verdict.in_rank_order);
    assert_contains(judge(ALLREDUCE, "s1 s2 >1 >2", "s0 s2 >2 <0", "s0 s1 <1 <0"), "its own way");
}

TEST(peers_must_exist) {
    assert_contains(judge(BCAST, "s1 s3", "r0", "r0"), "does not exist");
}

typedef enum { DROP_STEP, OTHER_PEER, OTHER_BLOCKS, OTHER_DEPTH, DAMAGE_COUNT } Damage;

static void plan_damage(Plan *plan, Damage damage, int ranks) {
    Step *last = &plan->lane->steps[plan->lane->count - 1];
    if (damage == DROP_STEP)
        plan->lane->count--;
    else if (damage == OTHER_PEER)
        last->peer = (last->peer + 1) % ranks;
    else if (damage == OTHER_BLOCKS)
        last->range.first++;
    else
        plan->depth++;
}

TEST(damage_to_any_real_plan_is_found) {
    Topology topology = topology_of_map("0102113");
    for (int index = 0; index < STRATEGY_COUNT * COLLECTIVE_COUNT * DAMAGE_COUNT; index++) {
        const Strategy *strategy = &STRATEGIES[index / DAMAGE_COUNT / COLLECTIVE_COUNT];
        Task task = {&topology, index / DAMAGE_COUNT % COLLECTIVE_COUNT, .root = 0};
        if (!strategy->algorithm || !collective_in(task.collective, strategy_collectives(strategy)))
            continue;
        Problem problem;
        Plan *plans = plans_checked(strategy, &task, NULL);
        plan_damage(&plans[3], index % DAMAGE_COUNT, topology.ranks);
        if (plans_check(&task, plans, &verdict, &problem))
            fail_msg("damage %d to %s by %s passed", index % DAMAGE_COUNT,
                     collective_name(task.collective), strategy->name);
        plans_free(plans, topology.ranks);
    }
    topology_free(&topology);
}
