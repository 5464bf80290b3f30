#include "topo/topology.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

Topology topology_create(int ranks, int nodes) {
    Topology topology = {
        .ranks = ranks,
        .nodes = nodes,
        .node_of = allocate(ranks, sizeof(int)),
        .binding = allocate(ranks, sizeof(Binding)),
        .node = allocate(nodes, sizeof(Node)),
        .first = allocate((size_t)nodes + 1, sizeof(int)),
        .members = allocate(ranks, sizeof(int)),
    };
    memset(topology.binding, -1, ranks * sizeof(Binding));
    for (int node = 0; node < nodes; node++)
        topology.node[node].id = node;
    return topology;
}

void topology_index(Topology *topology) {
    int *first = topology->first;
    memset(first, 0, ((size_t)topology->nodes + 1) * sizeof *first);
    for (int rank = 0; rank < topology->ranks; rank++)
        first[topology->node_of[rank]]++;
    for (int node = 1; node <= topology->nodes; node++)
        first[node] += first[node - 1];
    for (int rank = topology->ranks - 1; rank >= 0; rank--)
        topology->members[--first[topology->node_of[rank]]] = rank;
}

void topology_free(Topology *topology) {
    free(topology->node_of);
    free(topology->binding);
    free(topology->node);
    free(topology->first);
    free(topology->members);
    *topology = (Topology){0};
}

Topology topology_even(int ranks, int nodes, const Torus *torus) {
    Topology topology = topology_create(ranks, nodes);
    if (torus)
        topology.torus = *torus;
    for (int rank = 0; rank < ranks; rank++)
        topology.node_of[rank] = (int)((int64_t)rank * nodes / ranks);
    for (int node = 0; node < nodes; node++)
        topology.node[node].point = torus_point(&topology.torus, node);
    topology_index(&topology);
    return topology;
}

static Topology topology_like(const Topology *model, int ranks, int nodes) {
    Topology topology = topology_create(ranks, nodes);
    topology.torus = model->torus;
    topology.switch_levels = model->switch_levels;
    return topology;
}

static int compare_ints(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

Topology topology_project(const Topology *job, const int *members, int count) {
    int *used = allocate(count, sizeof *used), nodes = 0;
    for (int rank = 0; rank < count; rank++)
        used[rank] = job->node_of[members[rank]];
    qsort(used, count, sizeof *used, compare_ints);
    for (int i = 0; i < count; i++)
        if (i == 0 || used[i] != used[nodes - 1])
            used[nodes++] = used[i];

    Topology topology = topology_like(job, count, nodes);
    for (int node = 0; node < nodes; node++)
        topology.node[node] = job->node[used[node]];
    for (int rank = 0; rank < count; rank++) {
        int *found = bsearch(&job->node_of[members[rank]], used, nodes, sizeof *used, compare_ints);
        topology.node_of[rank] = (int)(found - used);
        topology.binding[rank] = job->binding[members[rank]];
    }
    free(used);
    topology_index(&topology);
    return topology;
}

Topology topology_of_nodes(const Topology *topology) {
    Topology leaders = topology_like(topology, topology->nodes, topology->nodes);
    memcpy(leaders.node, topology->node, topology->nodes * sizeof(Node));
    for (int node = 0; node < topology->nodes; node++)
        leaders.node_of[node] = node;
    topology_index(&leaders);
    return leaders;
}

int topology_distance(const Topology *topology, const Node *a, const Node *b) {
    if (a->id == b->id)
        return 0;
    if (topology->torus.axes)
        return torus_distance(&topology->torus, &a->point, &b->point);
    int links = 2;
    for (int level = 0; level < topology->switch_levels; level++)
        links += 2 * (a->switches[level] != b->switches[level]);
    return links;
}
