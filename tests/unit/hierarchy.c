// The tree that short reductions and barriers climb on a large node.
#include "tests/unit/support.h"

#include "topo/probe.h"

enum { CORES = 128, SOCKETS = 2, DOMAINS = 8, CACHES = 16 };

// A rank on each core, in order or dealt out to the sockets in turn, as mpirun does by default.
static Topology large_node(bool by_socket) {
    cpu_set_t masks[CORES];
    for (int rank = 0; rank < CORES; rank++) {
        CPU_ZERO(&masks[rank]);
        CPU_SET(by_socket ? rank % SOCKETS * (CORES / SOCKETS) + rank / SOCKETS : rank,
                &masks[rank]);
    }
    Topology topology = topology_even(CORES, 1, NULL);
    setenv("HWLOC_SYNTHETIC", "pack:2 numa:4 l3:2 core:8 pu:1", 1);
    probe_bindings(masks, CORES, topology.binding);
    unsetenv("HWLOC_SYNTHETIC");
    return topology;
}

static void check_tree(bool by_socket) {
    Topology topology = large_node(by_socket);
    Forest forest = hierarchy_grow(&topology, 0, 0, INSIDE_CACHES);
    int crossings[LEVEL_COUNT] = {0}, children[CORES] = {0}, most_children = 0;
    for (int rank = 1; rank < CORES; rank++) {
        int parent = forest.tree->parent[rank];
        children[parent]++;
        most_children = GREATER(most_children, children[parent]);
        for (int level = 0; level < LEVEL_COUNT; level++)
            crossings[level] +=
                topology.binding[rank].group[level] != topology.binding[parent].group[level];
    }
    // No tree can join n groups with fewer than n - 1 edges between them.
    assert_int_equal(crossings[LEVEL_PACKAGE], SOCKETS - 1);
    assert_int_equal(crossings[LEVEL_NUMA], DOMAINS - 1);
    assert_int_equal(crossings[LEVEL_L3], CACHES - 1);
    assert_int_equal(forest_depth(&forest), LEVEL_COUNT + 1);
    assert_int_equal(most_children, (SOCKETS - 1) + (DOMAINS / SOCKETS - 1) +
                                        (CACHES / DOMAINS - 1) + (CORES / CACHES - 1));
    forest_free(&forest);
    topology_free(&topology);
}

TEST(each_cache_domain_and_socket_is_left_once) {
    check_tree(false);
    check_tree(true);
}
