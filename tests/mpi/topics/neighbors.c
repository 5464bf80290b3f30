// The calls among neighbours, who may be repeated, missing or the rank itself.
#include "tests/mpi/harness/shape.h"

#include <stdlib.h>

enum { MOST_EDGES = 8, NOBODY = -7, UNTOUCHED = -1 };
enum { ALLGATHER_EVEN, ALLGATHER_VARIED, ALLTOALL_EVEN, ALLTOALL_VARIED, ALLTOALL_TYPED, KINDS };

// The block with which `source` sends, and that source; or NOBODY.
typedef struct {
    int source, block;
} Origin;

typedef struct {
    MPI_Comm comm;
    int out_degree, in_degree;
    Origin origins[MOST_EDGES];
} Graph;

typedef struct {
    int *words, counts[MOST_EDGES], places[MOST_EDGES], steps[MOST_EDGES];
    MPI_Aint byte_places[MOST_EDGES];
    MPI_Datatype types[MOST_EDGES];
} Side;

static int length_of(int kind, int count, Origin origin) {
    if (kind == ALLGATHER_EVEN || kind == ALLTOALL_EVEN)
        return count;
    return count * (int)(mix(origin.source, kind >= ALLTOALL_EVEN ? origin.block : 0) % 3);
}

// In the w-form, blocks take turns with a type that has holes.
static Side side_create(int kind, int count, const Origin *origins, int degree,
                        MPI_Datatype holed) {
    Side side;
    int total = 0;
    for (int block = 0; block < degree; block++) {
        side.steps[block] = kind == ALLTOALL_TYPED && block % 2 ? 2 : 1;
        side.types[block] = side.steps[block] == 2 ? holed : MPI_INT;
        side.counts[block] = length_of(kind, count, origins[block]);
        side.places[block] = total;
        side.byte_places[block] = total * (MPI_Aint)sizeof(int);
        total += side.counts[block] * side.steps[block];
    }
    side.words = malloc((total + 1) * sizeof(int));
    CHECK(side.words, "out of memory");
    for (int index = 0; index <= total; index++)
        side.words[index] = UNTOUCHED;
    return side;
}

static int word_of(Origin origin, int kind, int index) {
    return (int)(mix(mix(origin.source, kind >= ALLTOALL_EVEN ? origin.block : 0), index) >> 1);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow the forms.
static void make_call(Form form, int kind, int count, Side *in, Side *out, MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (kind != ALLGATHER_EVEN && kind != ALLTOALL_EVEN && !VARIES_IN_ALL_FORMS)
        form = FORM_BLOCKING;
#define CALL(name, ...) \
    (void)CALL_IN_FORM(form, &request, Neighbor_##name, neighbor_##name, __VA_ARGS__, comm)
#define VARIED(side) (side)->words, (side)->counts, (side)->places, MPI_INT
#define TYPED(side) (side)->words, (side)->counts, (side)->byte_places, (side)->types
    if (kind == ALLGATHER_EVEN)
        CALL(allgather, in->words, count, MPI_INT, out->words, count, MPI_INT);
    else if (kind == ALLGATHER_VARIED)
        CALL(allgatherv, in->words, in->counts[0], MPI_INT, VARIED(out));
    else if (kind == ALLTOALL_EVEN)
        CALL(alltoall, in->words, count, MPI_INT, out->words, count, MPI_INT);
    else if (kind == ALLTOALL_VARIED)
        CALL(alltoallv, VARIED(in), VARIED(out));
    else
        CALL(alltoallw, TYPED(in), TYPED(out));
    if (form == FORM_PERSISTENT)
        MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (form == FORM_PERSISTENT)
        MPI_Request_free(&request);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static void check_call(const Graph *graph, Form form, int kind, int count, MPI_Datatype holed) {
    Origin own[MOST_EDGES] = {0};
    int blocks = kind >= ALLTOALL_EVEN ? graph->out_degree : 1;
    for (int block = 0; block < blocks; block++)
        own[block] = (Origin){comm_rank(graph->comm), block};
    Side in = side_create(kind, count, own, blocks, holed);
    Side out = side_create(kind, count, graph->origins, graph->in_degree, holed);
    for (int block = 0; block < blocks; block++)
        for (int index = 0; index < in.counts[block]; index++)
            in.words[in.places[block] + index * in.steps[block]] = word_of(own[block], kind, index);
    make_call(form, kind, count, &in, &out, graph->comm);
    for (int block = 0; block < graph->in_degree; block++) {
        Origin origin = graph->origins[block];
        for (int index = 0, step = out.steps[block]; index < out.counts[block] * step; index++) {
            bool is_written = origin.source != NOBODY && index % step == 0;
            CHECK(out.words[out.places[block] + index] ==
                      (is_written ? word_of(origin, kind, index / step) : UNTOUCHED),
                  "kind %d in form %d: word %d of block %d is wrong", kind, form, index, block);
        }
    }
    free(in.words);
    free(out.words);
}

static void check_graph(Graph graph) {
    MPI_Datatype holed;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &holed);
    MPI_Type_commit(&holed);
    for (int turn = 0; turn < KINDS * harness_setting("TEST_FORMS", 1); turn++)
        for (int count = 1; count < 200000; count *= 400)
            check_call(&graph, turn / KINDS, turn % KINDS, count, holed);
    MPI_Type_free(&holed);
    MPI_Comm_free(&graph.comm);
}

// What goes up an axis comes from below.
static Graph grid_create(int width, int height, bool wraps) {
    Graph graph = {.out_degree = 4, .in_degree = 4};
    int extents[] = {height, width}, rank = comm_rank(MPI_COMM_WORLD);
    MPI_Cart_create(MPI_COMM_WORLD, 2, extents, (int[]){wraps, wraps}, false, &graph.comm);
    for (int block = 0; block < 4; block++) {
        int at[] = {rank / width, rank % width}, axis = block / 2;
        at[axis] += block % 2 ? 1 : -1;
        bool is_outside = at[axis] < 0 || at[axis] == extents[axis];
        at[axis] = (at[axis] + extents[axis]) % extents[axis];
        graph.origins[block] =
            (Origin){is_outside && !wraps ? NOBODY : at[0] * width + at[1], block ^ 1};
    }
    return graph;
}

// A rank sends to these distances. In a directed graph, rank 1 sends nothing.
static const int DISTANCES[] = {1, 0, 1, -1, -1};

static Graph graph_create(bool is_directed) {
    enum { DEGREE = COUNT_OF(DISTANCES) };
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    int targets[MOST_RANKS * DEGREE], ends[MOST_RANKS], sources[MOST_EDGES],
        weights[MOST_EDGES] = {0};
    for (int edge = 0; edge < size * DEGREE; edge++) {
        targets[edge] = (edge / DEGREE + size + DISTANCES[edge % DEGREE]) % size;
        ends[edge / DEGREE] = edge + 1;
    }
    const int *own = targets + (ptrdiff_t)rank * DEGREE;
    Graph graph = {.out_degree = is_directed && rank == 1 ? 0 : DEGREE};
    bool is_matched[MOST_RANKS * DEGREE] = {false};
    for (int block = 0; block < DEGREE; block++) {
        int edge = own[block] * DEGREE;
        while (targets[edge] != rank || is_matched[edge])
            edge++;
        is_matched[edge] = true;
        sources[graph.in_degree] = own[block];
        graph.origins[graph.in_degree] = (Origin){own[block], edge % DEGREE};
        graph.in_degree += !is_directed || own[block] != 1;
    }
    if (is_directed)
        MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, graph.in_degree, sources, weights,
                                       graph.out_degree, own, weights, MPI_INFO_NULL, false,
                                       &graph.comm);
    else
        MPI_Graph_create(MPI_COMM_WORLD, size, ends, targets, false, &graph.comm);
    return graph;
}

// TEST_FORMS says how many of the forms to try.
TOPIC(neighbors_in_grids) {
    int size = comm_size(MPI_COMM_WORLD), width = size % 2 ? size : size / 2;
    check_graph(grid_create(width, size / width, false));
    check_graph(grid_create(width, size / width, true));
    check_graph(grid_create(1, size, true));
}

TOPIC(neighbors_in_graphs) {
    check_graph(graph_create(false));
    check_graph(graph_create(true));
}
