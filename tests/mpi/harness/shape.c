#include "tests/mpi/harness/shape.h"

#include <stdlib.h>
#include <string.h>

const Shape shapes[COLLECTIVE_COUNT] = {
    {"bcast", .from_root = true},
    {"reduce", .to_root = true, .folds = true},
    {"allreduce", .folds = true},
    {"barrier", .folds = false},
    {"allgather", .receives_many = true},
    {"allgatherv", .receives_many = true, .varies = true},
    {"alltoall", .sends_many = true, .receives_many = true},
    {"alltoallv", .sends_many = true, .receives_many = true, .varies = true},
    {"gather", .to_root = true, .receives_many = true},
    {"gatherv", .to_root = true, .receives_many = true, .varies = true},
    {"scatter", .from_root = true, .sends_many = true},
    {"scatterv", .from_root = true, .sends_many = true, .varies = true},
    {"reduce_scatter", .sends_many = true, .folds = true, .varies = true},
    {"reduce_scatter_block", .sends_many = true, .folds = true},
    {"alltoallw", .sends_many = true, .receives_many = true, .varies = true},
    {"scan", .folds = true},
    {"exscan", .folds = true},
};

bool shape_is_selected(Collective collective) {
    const char *list = getenv("TEST_COLLECTIVES"), *name = shapes[collective].name;
    if (!list)
        return true;
    for (size_t length; *list; list += length + strspn(list + length, " ")) {
        length = strcspn(list, " ");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

#define CALL(Name, name, ...) return CALL_IN_FORM(form, request, Name, name, __VA_ARGS__)
#define EVEN(side) (side).address, (side).count, (side).type
#define VARIED(side) (side).address, (side).counts, (side).displacements, (side).type
#define TYPED(side) (side).address, (side).counts, (side).places, (side).types

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the caller waits.
int shape_start(Form form, MPI_Request *request, Collective collective, Argument send,
                Argument receive, MPI_Op op, int root, MPI_Comm comm) {
    switch (collective) {
    case BCAST:
        CALL(Bcast, bcast, EVEN(receive), root, comm);
    case REDUCE:
        CALL(Reduce, reduce, send.address, EVEN(receive), op, root, comm);
    case ALLREDUCE:
        CALL(Allreduce, allreduce, send.address, EVEN(receive), op, comm);
    case ALLGATHER:
        CALL(Allgather, allgather, EVEN(send), EVEN(receive), comm);
    case ALLGATHERV:
        CALL(Allgatherv, allgatherv, EVEN(send), VARIED(receive), comm);
    case ALLTOALL:
        CALL(Alltoall, alltoall, EVEN(send), EVEN(receive), comm);
    case ALLTOALLV:
        CALL(Alltoallv, alltoallv, VARIED(send), VARIED(receive), comm);
    case ALLTOALLW:
        CALL(Alltoallw, alltoallw, TYPED(send), TYPED(receive), comm);
    case GATHER:
        CALL(Gather, gather, EVEN(send), EVEN(receive), root, comm);
    case GATHERV:
        CALL(Gatherv, gatherv, EVEN(send), VARIED(receive), root, comm);
    case SCATTER:
        CALL(Scatter, scatter, EVEN(send), EVEN(receive), root, comm);
    case SCATTERV:
        CALL(Scatterv, scatterv, VARIED(send), EVEN(receive), root, comm);
    case REDUCE_SCATTER:
        CALL(Reduce_scatter, reduce_scatter, send.address, receive.address, receive.counts,
             receive.type, op, comm);
    case REDUCE_SCATTER_BLOCK:
        CALL(Reduce_scatter_block, reduce_scatter_block, send.address, EVEN(receive), op, comm);
    case SCAN:
        CALL(Scan, scan, send.address, EVEN(receive), op, comm);
    case EXSCAN:
        CALL(Exscan, exscan, send.address, EVEN(receive), op, comm);
    default:
        CALL(Barrier, barrier, comm);
    }
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

int shape_invoke(Collective collective, Argument send, Argument receive, MPI_Op op, int root,
                 MPI_Comm comm) {
    return shape_start(FORM_BLOCKING, NULL, collective, send, receive, op, root, comm);
}
