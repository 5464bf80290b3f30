// The checker on every registered strategy, collective, number of ranks and root. A strategy is
// tested by being registered.
#include "tests/unit/support.h"

// The work grows with the cube of the ranks, and a sanitizer makes it ten times slower.
#ifdef __SANITIZE_ADDRESS__
enum { MOST_RANKS = 18 };
#else
enum { MOST_RANKS = 65 };
#endif

typedef Topology Place(int ranks, uint32_t *seed);

// Every node gets a rank, and low nodes get more of the rest.
static Topology place_at_random(int ranks, int nodes, bool scattered, uint32_t *seed) {
    Topology topology = topology_create(ranks, nodes);
    for (int rank = 0; rank < ranks; rank++)
        topology.node_of[rank] = rank < nodes ? rank : draw(seed, 1 + draw(seed, nodes));
    topology_index(&topology);
    for (int node = 0; node < nodes; node++)
        for (int rank = topology.first[node]; rank < topology.first[node + 1]; rank++)
            topology.node_of[rank] = node;
    for (int rank = 0; scattered && rank < ranks; rank++) {
        int other = draw(seed, rank + 1), node = topology.node_of[other];
        topology.node_of[other] = topology.node_of[rank];
        topology.node_of[rank] = node;
    }
    topology_index(&topology);
    return topology;
}

static Topology place_evenly(int ranks, uint32_t *seed) {
    int each = 1 + draw(seed, ranks);
    while (ranks % each)
        each--;
    return topology_even(ranks, ranks / each, NULL);
}

static Topology place_unevenly(int ranks, uint32_t *seed) {
    return place_at_random(ranks, 1 + draw(seed, (ranks + 1) / 2), false, seed);
}

// Under two levels of switches, with ranks bound to caches or not at all.
static Topology place_scattered(int ranks, uint32_t *seed) {
    Topology topology = place_at_random(ranks, 1 + draw(seed, ranks), true, seed);
    topology.switch_levels = 2;
    for (int node = 0, top = 0, leaf = 0; node < topology.nodes; node++) {
        int border = draw(seed, 8);
        topology.node[node].switches[0] = top += border == 0;
        topology.node[node].switches[1] = leaf += border <= 2;
    }
    for (int rank = 0; rank < ranks; rank++) {
        int cache = draw(seed, 9);
        if (cache < 8)
            topology.binding[rank] = (Binding){{cache / 4, cache / 2, cache}};
    }
    return topology;
}

static Torus torus_draw(int least_volume, uint32_t *seed) {
    Torus torus = {.axes = 1 + draw(seed, TORUS_MAX_AXES)};
    for (int axis = 0; axis < torus.axes; axis++) {
        torus.extent[axis] = 1;
        torus.wrap[axis] = draw(seed, 3) > 0;
    }
    while (torus_volume(&torus) < least_volume)
        torus.extent[draw(seed, torus.axes)]++;
    return torus;
}

static Topology place_in_box(Torus torus, int ranks, int nodes, uint32_t *seed) {
    Topology topology = place_at_random(ranks, nodes, true, seed);
    topology.torus = torus;
    for (int cell = 0, node = 0, volume = torus_volume(&torus); node < nodes; cell++)
        if (draw(seed, volume - cell) < nodes - node)
            topology.node[node++].point = torus_point(&torus, cell);
    return topology;
}

static Topology place_in_full_box(int ranks, uint32_t *seed) {
    Torus torus = torus_draw((ranks + 1) / 2, seed);
    return place_in_box(torus, ranks, torus_volume(&torus), seed);
}

static Topology place_among_holes(int ranks, uint32_t *seed) {
    int nodes = ranks - draw(seed, (ranks + 1) / 2);
    return place_in_box(torus_draw(nodes + 1 + draw(seed, 2 * nodes), seed), ranks, nodes, seed);
}

static Parameters parameters_draw(uint32_t *seed) {
    Parameters parameters = {.degree = draw(seed, 6), .lanes = draw(seed, 2) * draw(seed, 7)};
    for (int round = draw(seed, 4) - 1; round >= 0; round--)
        parameters.radix[round] = 2 + draw(seed, 4);
    return parameters;
}

// In each lane, data enters every node once, but for the root's.
static void assert_nodes_entered_once(const Task *task, const Plan *plans) {
    const Topology *topology = task->topology;
    for (int lane = 0; lane < plans->lanes; lane++) {
        int entries[MOST_RANKS] = {0};
        for (int rank = 0; rank < topology->ranks; rank++) {
            int parent = plan_parent(&plans[rank], lane), node = topology->node_of[rank];
            entries[node] += parent >= 0 && topology->node_of[parent] != node;
        }
        for (int node = 0; node < topology->nodes; node++)
            assert_int_equal(entries[node], node != topology->node_of[task->root]);
    }
}

// Shared memory or none, a reduction must fold alike.
static void check_staged(const Strategy *strategy, const Task *task, const Verdict *unstaged) {
    Verdict verdict;
    Problem problem;
    Plan *plans = plans_create_staged(strategy, task);
    if (!plans_check(task, plans, &verdict, &problem))
        fail_msg("staged %s by %s, %d ranks, root %d: %s", collective_name(task->collective),
                 strategy->name, task->topology->ranks, task->root, problem.text);
    assert_int_equal(verdict.grouping, unstaged->grouping);
    plans_free(plans, task->topology->ranks);
}

static void check_task(const Strategy *strategy, const Task *task) {
    Verdict verdict;
    Plan *plans = plans_checked(strategy, task, &verdict);
    if (strategy_is_ordered(strategy) && !verdict.in_rank_order)
        fail_msg("%s by %s is out of rank order with %d ranks and root %d",
                 collective_name(task->collective), strategy->name, task->topology->ranks,
                 task->root);
    if (strategy_can_stage(strategy) && task->root % 4 == 0)
        check_staged(strategy, task, &verdict);
    if (task->collective == BCAST && strategy->inside && strategy->algorithm->grow)
        assert_nodes_entered_once(task, plans);
    plans_free(plans, task->topology->ranks);
}

static void check_strategy(const Strategy *strategy, const Topology *topology, uint32_t *seed) {
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        int roots = collective_in(collective, ROOTED) ? topology->ranks : 1;
        if (!collective_in(collective, strategy_collectives(strategy)))
            continue;
        check_task(strategy, &(Task){topology, collective, .root = 0});
        for (int root = 0; root < roots; root++)
            check_task(strategy, &(Task){topology, collective, root, parameters_draw(seed)});
    }
}

static void check_placement(Place *place) {
    uint32_t seed = 1;
    for (int ranks = 1; ranks <= MOST_RANKS; ranks++) {
        for (int strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
            Topology topology = place(ranks, &seed);
            if (STRATEGIES[strategy].algorithm)
                check_strategy(&STRATEGIES[strategy], &topology, &seed);
            topology_free(&topology);
        }
    }
}

TEST(even_nodes) {
    check_placement(place_evenly);
}

TEST(uneven_nodes) {
    check_placement(place_unevenly);
}

TEST(scattered_nodes) {
    check_placement(place_scattered);
}

TEST(full_boxes) {
    check_placement(place_in_full_box);
}

TEST(boxes_with_holes) {
    check_placement(place_among_holes);
}

static void assert_grouping(const Strategy *strategy, const Task *task, const Verdict *expected) {
    Verdict found;
    if (!collective_in(task->collective, strategy_collectives(strategy) & REDUCTIONS) ||
        strategy->inside || !strategy_folds_in_pairs(strategy, &task->parameters))
        return;
    plans_free(plans_checked(strategy, task, &found), task->topology->ranks);
    assert_int_equal(found.grouping, expected->grouping);
}

// COLLSHIM_REPRODUCIBLE rests on this, and so do races among floating-point reductions.
TEST(folding_in_pairs_groups_terms_alike_for_every_radix_root_and_collective) {
    uint32_t seed = 1;
    for (int ranks = 2; ranks <= MOST_RANKS; ranks++) {
        Topology topology = topology_even(ranks, 1, NULL);
        Verdict first;
        Task task = {&topology, ALLREDUCE, .root = 0};
        plans_free(plans_checked(strategy_find("radix-k"), &task, &first), ranks);
        for (int turn = 0; turn < 5 * COLLECTIVE_COUNT; turn++) {
            task = (Task){&topology,
                          turn / 5,
                          draw(&seed, ranks),
                          {.radix = {2 << turn % 5, 2 << draw(&seed, 3)}}};
            for (int strategy = 0; strategy < STRATEGY_COUNT; strategy++)
                assert_grouping(&STRATEGIES[strategy], &task, &first);
        }
        topology_free(&topology);
    }
}

// A communicator without shared memory rests on this.
TEST(cache_tree_groups_terms_as_the_stage_inside_a_node_does) {
    uint32_t seed = 1;
    for (int ranks = 2; ranks <= MOST_RANKS; ranks++) {
        Topology topology = topology_even(ranks, 1, NULL);
        for (int rank = 0; ranks % 3 && rank < ranks; rank++) {
            int cache = draw(&seed, 6);
            topology.binding[rank] = (Binding){{cache / 3, cache / 3, cache}};
        }
        Verdict expected, found;
        Task task = {&topology, REDUCE, draw(&seed, ranks), {.lanes = 1}};
        plans_free(plans_checked(strategy_find("node-tree"), &task, &expected), ranks);
        for (int turn = 0; turn < 2 * COLLECTIVE_COUNT; turn++) {
            task = (Task){&topology,
                          turn / 2,
                          turn / 2 == REDUCE ? draw(&seed, ranks) : 0,
                          {.lanes = turn % 2}};
            if (!collective_in(task.collective, REDUCTIONS))
                continue;
            plans_free(plans_checked(strategy_find("cache-tree"), &task, &found), ranks);
            assert_int_equal(found.grouping, expected.grouping);
        }
        topology_free(&topology);
    }
}
