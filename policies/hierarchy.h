/* The tree by which messages spread from a node's leader to its other ranks. */
#pragma once

#include "policies/forest.h"
#include "topo/topology.h"

/* How a leader reaches the other ranks of its node. */
typedef enum {
    INSIDE_NONE, /* the strategy knows nothing of nodes */
    INSIDE_FLAT,
    INSIDE_CHAIN,
    INSIDE_CACHES, /* from leader to leader: see groups.h */
} Inside;

/* One tree over a node's ranks, numbered from 0 in ascending order, with `leader` at its top. */
Forest hierarchy_grow(const Topology *topology, int node, int leader, Inside inside);
