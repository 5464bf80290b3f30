// The collectives: who gives and takes which blocks, and one way to call any of them.
#pragma once

#include "tests/mpi/harness/buffer.h"
#include "tools/bench/forms.h"

typedef enum {
    BCAST,
    REDUCE,
    ALLREDUCE,
    BARRIER,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    ALLTOALLW,
    SCAN,
    EXSCAN,
    COLLECTIVE_COUNT
} Collective;

typedef struct {
    const char *name; // as in the report
    bool from_root, to_root;
    bool sends_many, receives_many; // a block for each rank
    bool folds, varies;
} Shape;

extern const Shape shapes[COLLECTIVE_COUNT];

// Whether TEST_COLLECTIVES, a list with spaces between, names it. By default all are selected.
bool shape_is_selected(Collective collective);

#define FOR_EACH_COLLECTIVE(collective)                                                  \
    for (Collective collective = BCAST; (collective) < COLLECTIVE_COUNT; (collective)++) \
        if (shape_is_selected(collective))

// A broadcast uses `receive` on every rank. Returns what MPI returns.
typedef int Invoke(Collective collective, Argument send, Argument receive, MPI_Op op, int root,
                   MPI_Comm comm);
Invoke shape_invoke;

// The same in any form. A persistent request is made, and not started.
int shape_start(Form form, MPI_Request *request, Collective collective, Argument send,
                Argument receive, MPI_Op op, int root, MPI_Comm comm);
