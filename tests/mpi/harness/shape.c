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

static int invoke_reduction(Collective collective, const void *send, Argument receive, MPI_Op op,
                            int root, MPI_Comm comm) {
    if (collective == REDUCE)
        return MPI_Reduce(send, receive.address, receive.count, receive.type, op, root, comm);
    if (collective == REDUCE_SCATTER)
        return MPI_Reduce_scatter(send, receive.address, receive.counts, receive.type, op, comm);
    return (collective == ALLREDUCE ? MPI_Allreduce
            : collective == SCAN    ? MPI_Scan
            : collective == EXSCAN  ? MPI_Exscan
                                   : MPI_Reduce_scatter_block)(send, receive.address, receive.count,
                                                               receive.type, op, comm);
}

int shape_invoke(Collective collective, Argument send, Argument receive, MPI_Op op, int root,
                 MPI_Comm comm) {
    switch (collective) {
    case BCAST:
        return MPI_Bcast(receive.address, receive.count, receive.type, root, comm);
    case BARRIER:
        return MPI_Barrier(comm);
    case ALLGATHER:
    case ALLTOALL:
        return (collective == ALLGATHER ? MPI_Allgather : MPI_Alltoall)(
            send.address, send.count, send.type, receive.address, receive.count, receive.type,
            comm);
    case GATHER:
    case SCATTER:
        return (collective == GATHER ? MPI_Gather : MPI_Scatter)(
            send.address, send.count, send.type, receive.address, receive.count, receive.type, root,
            comm);
    case ALLGATHERV:
        return MPI_Allgatherv(send.address, send.count, send.type, receive.address, receive.counts,
                              receive.displacements, receive.type, comm);
    case ALLTOALLV:
        return MPI_Alltoallv(send.address, send.counts, send.displacements, send.type,
                             receive.address, receive.counts, receive.displacements, receive.type,
                             comm);
    case GATHERV:
        return MPI_Gatherv(send.address, send.count, send.type, receive.address, receive.counts,
                           receive.displacements, receive.type, root, comm);
    case SCATTERV:
        return MPI_Scatterv(send.address, send.counts, send.displacements, send.type,
                            receive.address, receive.count, receive.type, root, comm);
    default:
        return invoke_reduction(collective, send.address, receive, op, root, comm);
    }
}
