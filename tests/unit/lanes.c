// What plans put on the physical links.
#include "tests/unit/support.h"

#include "policies/traffic.h"

// The directed link between two nodes, which must be neighbours.
static int link_between(const Topology *topology, int from, int to) {
    const Torus *torus = &topology->torus;
    const Point *start = &topology->node[from].point, *end = &topology->node[to].point;
    int link = 0, hops = 0;
    for (int axis = 0; axis < torus->axes; axis++) {
        int change = end->at[axis] - start->at[axis], extent = torus->extent[axis];
        if (torus->wrap[axis] && extent > 2 && abs(change) == extent - 1)
            change = change > 0 ? -1 : 1;
        hops += abs(change);
        if (change)
            link = (from * TORUS_MAX_AXES + axis) * 2 + (change > 0);
    }
    assert_int_equal(hops, 1);
    return link;
}

static void assert_links_used_once(const Topology *topology, const Plan *plans) {
    int *uses = allocate((size_t)topology->nodes * TORUS_MAX_AXES * 2, sizeof *uses);
    for (int rank = 0; rank < topology->ranks; rank++) {
        for (const Lane *lane = plans[rank].lane; lane < plans[rank].lane + plans->lanes; lane++) {
            for (const Step *step = lane->steps; step < lane->steps + lane->count; step++) {
                int from = topology->node_of[rank], to = topology->node_of[step->peer];
                if (step->kind == STEP_SEND && from != to)
                    assert_int_equal(++uses[link_between(topology, from, to)], 1);
            }
        }
    }
    free(uses);
}

// Frees the topology.
static void assert_disjoint_lanes(Topology topology, int lanes) {
    for (int root = 0; root < topology.ranks; root += 1 + topology.ranks * topology.ranks / 8000) {
        for (Collective collective = BCAST; collective <= REDUCE; collective++) {
            Task task = {&topology, collective, .root = root};
            Plan *plans = plans_checked(strategy_find("rectangle"), &task, NULL);
            assert_int_equal(plans->lanes, lanes);
            assert_links_used_once(&topology, plans);
            plans_free(plans, topology.ranks);
        }
    }
    topology_free(&topology);
}

TEST(a_torus_has_two_lanes_an_axis) {
    const char *shapes[] = {"5", "3x3", "4x5", "4x4x4", "3x5x4", "3x3x3x3", "3x3x3x3x3x3"};
    for (int index = 0; index < LENGTH(shapes); index++) {
        Torus torus = torus_of(shapes[index], NULL);
        assert_disjoint_lanes(topology_on(torus, NULL, 0), 2 * torus.axes);
    }
}

TEST(a_mesh_has_one_lane_an_axis) {
    assert_disjoint_lanes(topology_on(torus_of("6", "0"), NULL, 0), 1);
    assert_disjoint_lanes(topology_on(torus_of("4x3", "0,0"), NULL, 0), 2);
    assert_disjoint_lanes(topology_on(torus_of("3x4x2", "0,0,0"), NULL, 0), 3);
    assert_disjoint_lanes(topology_on(torus_of("2x2x2x2", NULL), NULL, 0), 4);
}

TEST(a_partly_wrapped_box_has_two_lanes_a_ring) {
    assert_disjoint_lanes(topology_on(torus_of("4x3x3", "1,1,0"), NULL, 0), 4);
    assert_disjoint_lanes(topology_on(torus_of("3x4", "0,1"), NULL, 0), 2);
}

TEST(rows_planes_and_blocks_keep_to_their_own_links) {
    Torus torus = torus_of("4x4x4", NULL);
    int plane[16];
    for (int index = 0; index < LENGTH(plane); index++)
        plane[index] = 4 * index + 1;
    assert_disjoint_lanes(topology_on(torus, plane, 16), 4);
    assert_disjoint_lanes(topology_on(torus, (int[]){2, 18, 34, 50}, 4), 2);
    assert_disjoint_lanes(topology_on(torus, (int[]){3, 0, 7, 4, 11, 8}, 6), 2);
}

TEST(the_order_of_ranks_does_not_matter) {
    Torus torus = torus_of("3x4", NULL);
    Topology job = topology_even(36, 12, &torus);
    int members[36];
    for (int rank = 0; rank < LENGTH(members); rank++)
        members[rank] = (11 * rank + 5) % 36;
    assert_disjoint_lanes(topology_project(&job, members, 36), 4);
    topology_free(&job);
}

static Traffic traffic_of(const char *name, Task task) {
    Plan *plans = plans_checked(strategy_find(name), &task, NULL);
    Traffic traffic = traffic_count(task.topology, plans);
    plans_free(plans, task.topology->ranks);
    return traffic;
}

// A node takes in 63/64 of an allgather over six links; an allreduce makes two such passes.
TEST(exchanges_on_a_torus_load_all_links_evenly) {
    Topology topology = topology_on(torus_of("4x4x4", NULL), NULL, 0);
    const double pass = 63.0 / 64 / 6;
    assert_float_equal(
        traffic_of("rectangle", (Task){&topology, ALLGATHER, .root = 0}).busiest_link, pass, 1e-6);
    assert_float_equal(
        traffic_of("rectangle", (Task){&topology, ALLREDUCE, .root = 0}).busiest_link, 2 * pass,
        1e-6);
    Task two_lanes = {&topology, BCAST, .parameters.lanes = 2};
    assert_float_equal(traffic_of("rectangle", two_lanes).busiest_link, 0.5, 1e-6);
    topology_free(&topology);
}

TEST(node_aware_plans_cross_a_switch_no_more_than_they_must) {
    Topology topology = topology_of_map("012301230123");
    Traffic flat = traffic_of("flat", (Task){&topology, BCAST, .root = 0});
    assert_int_equal(flat.messages, 11);
    assert_int_equal(flat.crossings, 9);
    assert_int_equal(flat.most_entries, 3);
    assert_float_equal(flat.busiest_link, 9, 1e-6);
    const double least[] = {[BCAST] = 1, [REDUCE] = 1, [ALLREDUCE] = 1.5, [ALLGATHER] = 0.75};
    for (Collective collective = BCAST; collective <= ALLGATHER; collective++)
        if (collective != BARRIER)
            assert_float_equal(
                traffic_of("node-ring", (Task){&topology, collective, .root = 0}).busiest_link,
                least[collective], 1e-6);
    assert_int_equal(traffic_of("node-pairwise", (Task){&topology, ALLTOALL, .root = 0}).crossings,
                     4 * 3);
    topology_free(&topology);
}
