/* The hierarchy combinator inside a node: group ranks by package, NUMA domain and L3 cache, join
 * the groups' leaders, and recurse. schedule.c applies the same idea to the nodes themselves. */
#pragma once

#include "policies/forest.h"
#include "topo/topology.h"

/* How a leader reaches the other ranks of its node. */
typedef enum {
    INSIDE_NONE, /* the strategy knows nothing of nodes */
    INSIDE_FLAT,
    INSIDE_CHAIN,
    INSIDE_CACHES, /* level by level, with at most HIERARCHY_DEGREE children at each */
} Inside;

enum { HIERARCHY_DEGREE = 8 };

/* One tree over a node's ranks, numbered from 0 in ascending order, with `leader` at its top. The
 * leader leads every group that it is in. */
Forest hierarchy_grow(const Topology *topology, int node, int leader, Inside inside);
