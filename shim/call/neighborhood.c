#include "shim/call/neighborhood.h"

#include "base/memory.h"

#include <stdlib.h>

static Edges edges_create(const int *peers, int degree, bool swaps_pairs) {
    Edges edges = {allocate(degree, sizeof(Edge)), 0};
    for (int i = 0; i < degree; i++)
        if (peers[i ^ swaps_pairs] != MPI_PROC_NULL)
            edges.list[edges.count++] = (Edge){peers[i ^ swaps_pairs], i ^ swaps_pairs};
    return edges;
}

/* A peer that is the neighbour on both sides of an axis sends first what belongs on the upper one.
 */
static void read_cartesian(Neighborhood *neighborhood, MPI_Comm comm) {
    int axes;
    PMPI_Cartdim_get(comm, &axes);
    int degree = neighborhood->in_degree = neighborhood->out_degree = 2 * axes;
    int *peers = allocate(degree, sizeof *peers);
    for (int side = 0; side < degree; side += 2) {
        PMPI_Cart_shift(comm, side / 2, 1, &peers[side], &peers[side + 1]);
        neighborhood->has_short_ring |=
            peers[side] == peers[side + 1] && peers[side] != MPI_PROC_NULL;
    }
    neighborhood->sources = edges_create(peers, degree, true);
    neighborhood->targets = edges_create(peers, degree, false);
    free(peers);
}

static void read_graph(Neighborhood *neighborhood, MPI_Comm comm, int rank) {
    int degree;
    PMPI_Graph_neighbors_count(comm, rank, &degree);
    int *peers = allocate(degree, sizeof *peers);
    PMPI_Graph_neighbors(comm, rank, degree, peers);
    neighborhood->in_degree = neighborhood->out_degree = degree;
    neighborhood->sources = edges_create(peers, degree, false);
    neighborhood->targets = edges_create(peers, degree, false);
    free(peers);
}

static void read_distributed_graph(Neighborhood *neighborhood, MPI_Comm comm) {
    int in, out, is_weighted;
    PMPI_Dist_graph_neighbors_count(comm, &in, &out, &is_weighted);
    int *sources = allocate(2 * ((size_t)in + out), sizeof(int)), *targets = sources + in;
    int *weights = targets + out;
    PMPI_Dist_graph_neighbors(comm, in, sources, weights, out, targets, weights + in);
    neighborhood->in_degree = in;
    neighborhood->out_degree = out;
    neighborhood->sources = edges_create(sources, in, false);
    neighborhood->targets = edges_create(targets, out, false);
    free(sources);
}

typedef struct {
    int64_t key;
    Edge edge;
} Keyed;

static int compare_keys(const void *a, const void *b) {
    const Keyed *left = a, *right = b;
    return (left->key > right->key) - (left->key < right->key);
}

/* All ranks take their pairs in one order, so that none waits for room in a circle. */
static void sort_by_step(Edges *edges, int rank, int size) {
    Keyed *keyed = allocate(edges->count, sizeof *keyed);
    for (int i = 0; i < edges->count; i++)
        keyed[i] = (Keyed){((int64_t)rank + edges->list[i].peer) % size << 32 | i, edges->list[i]};
    qsort(keyed, edges->count, sizeof *keyed, compare_keys);
    for (int i = 0; i < edges->count; i++)
        edges->list[i] = keyed[i].edge;
    free(keyed);
}

static void add_steps(Lane *lane, StepKind kind, const Edges *edges, int rank) {
    for (int i = 0, slot = 0; i < edges->count; i++) {
        Edge edge = edges->list[i];
        slot = i > 0 && edges->list[i - 1].peer == edge.peer ? slot + 1 : 0;
        if (edge.peer == rank)
            continue;
        lane_add(lane, kind, edge.peer, range_of(edge.block, 1));
        lane->steps[lane->count - 1].slot = slot;
    }
}

Neighborhood *neighborhood_create(MPI_Comm comm, int rank, int size) {
    int kind;
    PMPI_Topo_test(comm, &kind);
    if (kind == MPI_UNDEFINED)
        return NULL;
    Neighborhood *neighborhood = allocate(1, sizeof *neighborhood);
    if (kind == MPI_CART)
        read_cartesian(neighborhood, comm);
    else if (kind == MPI_GRAPH)
        read_graph(neighborhood, comm, rank);
    else
        read_distributed_graph(neighborhood, comm);
    sort_by_step(&neighborhood->sources, rank, size);
    sort_by_step(&neighborhood->targets, rank, size);
    add_steps(&neighborhood->lane, STEP_RECEIVE, &neighborhood->sources, rank);
    add_steps(&neighborhood->lane, STEP_SEND, &neighborhood->targets, rank);
    return neighborhood;
}

void neighborhood_free(Neighborhood *neighborhood) {
    if (!neighborhood)
        return;
    free(neighborhood->sources.list);
    free(neighborhood->targets.list);
    free(neighborhood->lane.steps);
    free(neighborhood);
}
