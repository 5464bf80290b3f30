// Ranks that describe the same bytes differently must still take one path.
#include "tests/mpi/harness/call.h"

#include <string.h>

// Each rank goes through every layout, while its neighbours use others.
TOPIC(layouts) {
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    const int counts[] = {6, 7 * 1291};
    for (int turn = 0; turn < LAYOUT_COUNT * COUNT_OF(counts); turn++) {
        FOR_EACH_COLLECTIVE(collective) {
            int own = shapes[collective].folds ? 0 : rank;
            call_check((Call){collective, MPI_COMM_WORLD, turn % size, counts[turn / LAYOUT_COUNT],
                              .in_place = (turn + collective) % 3 == 0, .guarded = true,
                              .fold = FOLD_COMMUTATIVE, .send_layout = (turn + own) % LAYOUT_COUNT,
                              .receive_layout = (3 * turn + own + 1) % LAYOUT_COUNT, .seed = turn});
        }
    }
}

TOPIC(million_values) {
    const LayoutKind kinds[] = {LAYOUT_PLAIN, LAYOUT_CONTIGUOUS, LAYOUT_VECTOR, LAYOUT_PACKED};
    int rank = comm_rank(MPI_COMM_WORLD);
    for (int turn = 0; turn < COUNT_OF(kinds); turn++)
        call_check((Call){BCAST, MPI_COMM_WORLD, 1, 1000000, .seed = turn,
                          .receive_layout = kinds[(rank + turn) % COUNT_OF(kinds)]});
}

// No elements on some ranks and five of no size on others, with a real call after each.
TOPIC(empty_types) {
    int rank = comm_rank(MPI_COMM_WORLD), counts[MOST_RANKS], displacements[MOST_RANKS] = {0};
    MPI_Datatype empty;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    FOR_EACH_COLLECTIVE(collective) {
        for (int parity = 0; parity < 2 && !shapes[collective].folds; parity++) {
            bool five = rank % 2 == parity;
            int words[2] = {rank, rank};
            MPI_Datatype types[MOST_RANKS];
            for (int peer = 0; peer < MOST_RANKS; peer++) {
                counts[peer] = five ? 5 : 0;
                types[peer] = five ? empty : MPI_INT;
            }
            Argument send = {words,         counts[0],     types[0], counts,
                             displacements, displacements, types};
            Argument receive = send;
            receive.address = &words[1];
            shape_invoke(collective, send, receive, MPI_OP_NULL, 0, MPI_COMM_WORLD);
            CHECK(words[0] == rank && words[1] == rank, "an empty %s wrote",
                  shapes[collective].name);
            call_check((Call){collective, MPI_COMM_WORLD, .count = 5, .seed = parity});
        }
    }
    MPI_Type_free(&empty);
}

typedef struct {
    double value;
    int index;
    unsigned padding;
} Pair;

// A predefined type can have a hole too, and its elements straddle segments.
TOPIC(padded_pairs) {
    enum { COUNT = 9001 };
    static Pair pairs[COUNT];
    int rank = comm_rank(MPI_COMM_WORLD);
    for (int count = 3; count <= COUNT; count += COUNT - 3) {
        for (int index = 0; index < count; index++)
            pairs[index] = (Pair){index + 0.5 * rank, index - rank, 77 + rank};
        MPI_Bcast(pairs, count, MPI_DOUBLE_INT, 1, MPI_COMM_WORLD);
        for (int index = 0; index < count; index++)
            CHECK(pairs[index].value == index + 0.5 && pairs[index].index == index - 1 &&
                      pairs[index].padding == 77U + rank,
                  "pair %d of %d is wrong on rank %d", index, count, rank);
    }
}

// Rank r's block is column r of a matrix: the blocks of different ranks interleave.
TOPIC(columns) {
    enum { ROWS = 5000 };
    static int matrix[ROWS * MOST_RANKS], column[ROWS];
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    MPI_Datatype strided, type;
    MPI_Type_vector(ROWS, 1, size, MPI_INT, &strided);
    MPI_Type_create_resized(strided, 0, sizeof(int), &type);
    MPI_Type_commit(&type);
    for (int row = 0; row < ROWS; row++)
        column[row] = row * size + rank;
    MPI_Allgather(column, ROWS, MPI_INT, matrix, 1, type, MPI_COMM_WORLD);
    for (int cell = 0; cell < ROWS * size; cell++)
        CHECK(matrix[cell] == cell, "cell %d holds %d", cell, matrix[cell]);
    memset(column, 0, sizeof column);
    MPI_Scatter(matrix, 1, type, column, ROWS, MPI_INT, size - 1, MPI_COMM_WORLD);
    for (int row = 0; row < ROWS; row++)
        CHECK(column[row] == row * size + rank, "row %d holds %d", row, column[row]);
    MPI_Type_free(&strided);
    MPI_Type_free(&type);
}

// With a negative extent, successive elements lie at falling addresses.
TOPIC(falling_elements) {
    enum { COUNT = 9001 };
    static int words[COUNT];
    bool falling = comm_rank(MPI_COMM_WORLD) % 2;
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_INT, 0, -(MPI_Aint)sizeof(int), &type);
    MPI_Type_commit(&type);
    for (int index = 0; index < COUNT; index++)
        words[index] = comm_rank(MPI_COMM_WORLD) == 0 ? index : -1;
    MPI_Bcast(falling ? &words[COUNT - 1] : words, COUNT, falling ? type : MPI_INT, 0,
              MPI_COMM_WORLD);
    for (int index = 0; index < COUNT; index++)
        CHECK(words[index] == (falling ? COUNT - 1 - index : index), "word %d is wrong", index);
    MPI_Type_free(&type);
}

// A non-commutative operation folds in rank order, whatever the root and the placement.
TOPIC(rank_order) {
    const int counts[] = {1, 6, 7 * 1291};
    FOR_EACH_COLLECTIVE(collective) {
        int roots = collective == REDUCE ? comm_size(MPI_COMM_WORLD) : 2;
        for (int turn = 0; turn < roots * COUNT_OF(counts) && shapes[collective].folds; turn++)
            call_check((Call){collective, MPI_COMM_WORLD, turn % roots, counts[turn / roots],
                              .in_place = turn % 2, .fold = FOLD_ORDERED,
                              .send_layout = turn % LAYOUT_BOTTOM, .seed = turn});
    }
}

// The library packs each rank's part of a distributed array, which says what the shim must send.
TOPIC(distributed_arrays) {
    enum { CELLS = 7 * 5 * 6 };
    const int ways[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC};
    const int lengths[] = {MPI_DISTRIBUTE_DFLT_DARG, MPI_DISTRIBUTE_DFLT_DARG, 2};
    int cells[CELLS], expected[CELLS], found[CELLS];
    for (int cell = 0; cell < CELLS; cell++)
        cells[cell] = cell;
    for (int turn = 0; turn < 6 * 2 * 9; turn++) {
        int first = turn / 12 % 3, last = turn / 36, bytes = 0;
        MPI_Datatype type;
        MPI_Type_create_darray(6, turn % 6, 3, (int[]){7, 5, 6},
                               (int[]){ways[first], MPI_DISTRIBUTE_NONE, ways[last]},
                               (int[]){lengths[first], lengths[0], lengths[last]}, (int[]){3, 1, 2},
                               turn / 6 % 2 ? MPI_ORDER_C : MPI_ORDER_FORTRAN, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Pack(cells, 1, type, expected, sizeof expected, &bytes, MPI_COMM_WORLD);
        if (comm_rank(MPI_COMM_WORLD) == 0) {
            MPI_Bcast(cells, 1, type, 0, MPI_COMM_WORLD);
        } else {
            MPI_Bcast(found, bytes, MPI_PACKED, 0, MPI_COMM_WORLD);
            CHECK(memcmp(found, expected, bytes) == 0, "distributed array %d is wrong", turn);
        }
        MPI_Type_free(&type);
    }
}
