// Small trees, worked out from each strategy's definition.
#include "tests/unit/support.h"

#include "policies/entry.h"
#include "policies/schedule.h"

#include <stdio.h>

// Compares each rank's parent in a broadcast, "-" for the root, and frees the topology.
static void assert_tree(const char *name, Parameters parameters, Topology topology, int root,
                        const char *expected) {
    char found[256] = "";
    Plan *plans =
        plans_checked(strategy_find(name), &(Task){&topology, BCAST, root, parameters}, NULL);
    for (int rank = 0; rank < topology.ranks; rank++) {
        size_t used = strlen(found);
        int parent = plan_parent(&plans[rank], 0);
        snprintf(found + used, sizeof found - used, parent < 0 ? " -" : " %d", parent);
    }
    assert_string_equal(found + 1, expected);
    plans_free(plans, topology.ranks);
    topology_free(&topology);
}

static const Parameters DEFAULTS, ONE_LANE = {.lanes = 1};

static Topology one_node(int ranks) {
    return topology_even(ranks, 1, NULL);
}

static Topology whole(const char *extents, const char *wrap) {
    return topology_on(torus_of(extents, wrap), NULL, 0);
}

TEST(flat_ring_and_tree_count_from_the_root) {
    assert_tree("flat", DEFAULTS, one_node(4), 2, "2 2 - 2");
    assert_tree("ring", DEFAULTS, one_node(5), 3, "4 0 1 - 3");
    assert_tree("tree", DEFAULTS, one_node(7), 0, "- 0 0 1 1 2 2");
    assert_tree("tree", (Parameters){.degree = 3}, one_node(8), 6, "6 6 7 7 7 0 - 6");
    assert_tree("tree", (Parameters){.degree = 1}, one_node(4), 1, "3 - 1 2");
}

TEST(hypercube_uses_absolute_ranks) {
    assert_tree("hypercube", DEFAULTS, one_node(8), 0, "- 0 0 2 0 4 4 6");
    assert_tree("hypercube", DEFAULTS, one_node(8), 5, "1 5 3 1 5 - 7 5");
    // Rank 3's partner, 7, does not exist: 4 + 3 mod 2 stands in.
    assert_tree("hypercube", DEFAULTS, one_node(6), 3, "1 3 3 - 5 3");
}

TEST(radix_k_keeps_the_member_with_the_roots_digits) {
    assert_tree("radix-k", (Parameters){.radix = {4, 2}}, one_node(8), 0, "- 0 0 0 0 4 4 4");
    assert_tree("radix-k", (Parameters){.radix = {4, 2}}, one_node(8), 6, "2 2 6 2 6 6 - 6");
    assert_tree("radix-k", (Parameters){.radix = {3}}, one_node(11), 0, "- 0 0 0 3 3 0 6 6 0 9");
}

TEST(the_root_leads_its_node_and_the_others_follow_on) {
    assert_tree("node-tree", DEFAULTS, topology_of_map("00112233"), 3, "4 0 3 - 3 4 3 6");
    assert_tree("node-tree", DEFAULTS, topology_of_map("010101"), 4, "4 4 4 1 - 1");
    assert_tree("node-tree-ring", DEFAULTS, topology_of_map("000111"), 1, "2 - 1 1 3 4");
}

TEST(dimension_ordered_goes_the_short_way) {
    assert_tree("dimension-ordered", DEFAULTS, whole("5", NULL), 0, "- 0 1 4 0");
    assert_tree("dimension-ordered", DEFAULTS, whole("5", "0"), 0, "- 0 1 2 3");
    assert_tree("dimension-ordered", DEFAULTS, whole("3x3", NULL), 4, "3 4 5 4 - 4 3 4 5");
    // With cell 1 empty, cells 2 and 4 hang from the root.
    assert_tree("dimension-ordered", DEFAULTS,
                topology_on(torus_of("3x2", "0,0"), (int[]){0, 2, 4, 5}, 4), 0, "- 0 0 1");
}

TEST(nodes_at_one_point_still_get_a_tree) {
    Topology topology = topology_of_map("012");
    topology.torus = torus_of("4x4", NULL);
    Task task = {&topology, BCAST, .root = 1};
    plans_free(plans_checked(strategy_find("rectangle"), &task, NULL), 3);
    assert_tree("dimension-ordered", DEFAULTS, topology, 1, "1 - 1");
}

TEST(rectangle_spreads_inside_the_smallest_box) {
    assert_tree("rectangle", DEFAULTS, topology_of_map("0123"), 1, "1 - 1 2");
    assert_tree("rectangle", ONE_LANE, topology_on(torus_of("8", NULL), (int[]){0, 1, 6, 7}, 4), 2,
                "3 0 - 2");
    assert_tree("rectangle", ONE_LANE, whole("3x2", "0,0"), 0, "- 0 1 0 1 2");
    // The root at (5, 4) is far from a 2x2 group, whose nearest corner is (1, 1).
    assert_tree("rectangle", ONE_LANE,
                topology_on(torus_of("8x8", "0,0"), (int[]){0, 1, 8, 9, 37}, 5), 4, "2 3 3 4 -");
}

TEST(topo_tree_heads_each_part_by_its_nearest_node) {
    assert_tree("topo-tree", DEFAULTS, whole("7", "0"), 3, "2 2 3 - 3 4 4");
    Topology topology = topology_of_map("0123456");
    topology.switch_levels = 1;
    for (int node = 5; node < 7; node++)
        topology.node[node].switches[0] = 1;
    assert_tree("topo-tree", DEFAULTS, topology, 0, "- 0 1 1 3 0 5");
}

TEST(data_crosses_once_between_packages_and_caches) {
    Topology topology = one_node(8);
    for (int rank = 0; rank < 8; rank++)
        topology.binding[rank] = (Binding){{rank % 2, rank % 2, rank % 4}};
    assert_tree("node-ring", DEFAULTS, topology, 0, "- 0 0 1 0 1 2 3");
}

TEST(outsiders_enter_at_the_nearest_member_or_corner) {
    Torus torus = torus_of("8x8", "0,0");
    Topology group = topology_on(torus, (int[]){0, 1, 2, 3, 8, 9, 10, 11}, 8);
    Node above = {.id = 99, .point = {{1, 5}}};
    assert_int_equal(entry_node(&group, &above, false, -1), 5);
    assert_int_equal(entry_node(&group, &above, true, -1), 4);
    assert_int_equal(entry_node(&group, &group.node[2], true, -1), 2);
    topology_free(&group);
}

TEST(a_staged_plan_leaves_the_inside_of_nodes_out) {
    Topology topology = topology_of_map("001122");
    Schedule schedule =
        schedule_create(strategy_find("node-ring"), &(Task){&topology, BCAST, .root = 1});
    const int steps[] = {0, 1, 2, 0, 1, 0};
    for (int rank = 0; rank < topology.ranks; rank++) {
        Plan plan = schedule_plan(&schedule, rank, true);
        assert_int_equal(plan.lane->count, steps[rank]);
        plan_free(&plan);
    }
    schedule_free(&schedule);
    topology_free(&topology);
}
