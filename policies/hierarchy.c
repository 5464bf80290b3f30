#include "policies/hierarchy.h"

#include "policies/groups.h"

Forest hierarchy_grow(const Topology *topology, int node, int leader, Inside inside) {
    int count = topology_node_size(topology, node);
    Forest forest = {.ranks = count};
    Tree *tree = forest_add(&forest);
    if (inside == INSIDE_CACHES) {
        Groups groups = groups_create(topology, node, false);
        groups_grow(&groups, leader, tree);
        groups_free(&groups);
        return forest;
    }
    for (int i = 1; i < count; i++) {
        int parent = inside == INSIDE_CHAIN ? leader + i - 1 : leader;
        tree_link(tree, parent % count, (leader + i) % count);
    }
    return forest;
}
