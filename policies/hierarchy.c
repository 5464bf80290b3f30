#include "policies/hierarchy.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    const Binding *binding; /* by rank */
    const int *members;
    int degree;
    Tree *tree;
} Growth;

/* Beyond the last level, every rank is a group of its own. */
static int group_of(const Growth *growth, int member, int level) {
    return level < LEVEL_COUNT ? growth->binding[growth->members[member]].group[level] : member;
}

/* Moves the group of list[0] to the front, keeping all order, and returns its size. */
static int gather_group(const Growth *growth, int *list, int count, int level) {
    int group = group_of(growth, list[0], level), size = 1;
    for (int i = 1; level < LEVEL_COUNT && i < count; i++) {
        int member = list[i];
        if (group_of(growth, member, level) != group)
            continue;
        for (int j = i; j > size; j--)
            list[j] = list[j - 1];
        list[size++] = member;
    }
    return size;
}

static void join(const Growth *growth, int *list, int count, int level) {
    int *starts = allocate((size_t)count + 1, sizeof *starts), groups = 0;
    for (int at = 0; at < count; starts[++groups] = at)
        at += gather_group(growth, list + at, count - at, level);
    for (int group = 1; group < groups; group++)
        tree_link(growth->tree, list[starts[(group - 1) / growth->degree]], list[starts[group]]);
    for (int group = 0; level < LEVEL_COUNT && group < groups; group++)
        join(growth, list + starts[group], starts[group + 1] - starts[group], level + 1);
    free(starts);
}

Forest hierarchy_grow(const Topology *topology, int node, int leader, Inside inside) {
    int count = topology_node_size(topology, node);
    Forest forest = {.ranks = count};
    Growth growth = {
        .binding = topology->binding,
        .members = topology->members + topology->first[node],
        .degree = inside == INSIDE_CHAIN  ? 1
                  : inside == INSIDE_FLAT ? count
                                          : HIERARCHY_DEGREE,
        .tree = forest_add(&forest),
    };
    int *list = allocate(count, sizeof *list);
    for (int i = 0; i < count; i++)
        list[i] = (leader + i) % count;
    join(&growth, list, count, inside == INSIDE_CACHES ? 0 : LEVEL_COUNT);
    free(list);
    return forest;
}
