/* Where the ranks of a job or communicator are. Plain data: it owns its arrays and never changes
 * once indexed. Nodes are numbered so that neighbours are close: by coordinates or switch path
 * where known, otherwise by host name. */
#pragma once

#include "topo/torus.h"

enum { SWITCH_MAX_LEVELS = 4 };

/* Groups of ranks inside a node, from the outside in. */
enum { LEVEL_PACKAGE, LEVEL_NUMA, LEVEL_L3, LEVEL_COUNT };

/* The group that holds a rank at each level; -1 where its binding spans several. */
typedef struct {
    int group[LEVEL_COUNT];
} Binding;

typedef struct {
    int id; /* its number in the whole job */
    Point point;
    int switches[SWITCH_MAX_LEVELS]; /* top first; equal numbers mean the same switch */
} Node;

typedef struct {
    int ranks, nodes;
    Torus torus;
    int switch_levels;
    bool crowded;     /* it is one node, whose ranks take turns on the processors */
    int *node_of;     /* by rank */
    Binding *binding; /* by rank */
    Node *node;
    /* Node n holds ranks members[first[n]] up to members[first[n + 1]], in ascending order. */
    int *first, *members;
} Topology;

/* Unbound ranks, all on node 0. Fill in the rest, then call topology_index. */
Topology topology_create(int ranks, int nodes);
void topology_index(Topology *topology);
void topology_free(Topology *topology);

/* Consecutive ranks spread evenly over the nodes, which fill the torus if there is one. */
Topology topology_even(int ranks, int nodes, const Torus *torus);

/* The topology of a communicator whose rank i is members[i] of the job. */
Topology topology_project(const Topology *job, const int *members, int count);

/* One rank a node: rank n stands for node n. */
Topology topology_of_nodes(const Topology *topology);

static inline int topology_node_size(const Topology *topology, int node) {
    return topology->first[node + 1] - topology->first[node];
}

/* A rank's number among those of its node. */
static inline int topology_place(const Topology *topology, int rank) {
    const int *members = topology->members + topology->first[topology->node_of[rank]];
    int place = 0;
    while (members[place] != rank)
        place++;
    return place;
}

/* Links between two nodes: hops on a torus, otherwise up and down the switches. */
int topology_distance(const Topology *topology, const Node *a, const Node *b);
