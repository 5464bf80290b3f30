#include "tools/bench/collectives.h"

static void bcast(const Call *call) {
    MPI_Bcast(call->receive, call->count, call->type, call->root, call->comm);
}

static void reduce(const Call *call) {
    MPI_Reduce(call->send, call->receive, call->count, call->type, call->op, call->root,
               call->comm);
}

static void allreduce(const Call *call) {
    MPI_Allreduce(call->send, call->receive, call->count, call->type, call->op, call->comm);
}

static void allgather(const Call *call) {
    MPI_Allgather(call->send, call->count, call->type, call->receive, call->count, call->type,
                  call->comm);
}

static void alltoall(const Call *call) {
    MPI_Alltoall(call->send, call->count, call->type, call->receive, call->count, call->type,
                 call->comm);
}

static void gather(const Call *call) {
    MPI_Gather(call->send, call->count, call->type, call->receive, call->count, call->type,
               call->root, call->comm);
}

static void scatter(const Call *call) {
    MPI_Scatter(call->send, call->count, call->type, call->receive, call->count, call->type,
                call->root, call->comm);
}

static void barrier(const Call *call) {
    MPI_Barrier(call->comm);
}

static void allgatherv(const Call *call) {
    MPI_Allgatherv(call->send, call->count, call->type, call->receive, call->counts, call->offsets,
                   call->type, call->comm);
}

static void alltoallv(const Call *call) {
    MPI_Alltoallv(call->send, call->counts, call->offsets, call->type, call->receive, call->counts,
                  call->offsets, call->type, call->comm);
}

static void gatherv(const Call *call) {
    MPI_Gatherv(call->send, call->count, call->type, call->receive, call->counts, call->offsets,
                call->type, call->root, call->comm);
}

static void scatterv(const Call *call) {
    MPI_Scatterv(call->send, call->counts, call->offsets, call->type, call->receive, call->count,
                 call->type, call->root, call->comm);
}

static void reduce_scatter(const Call *call) {
    MPI_Reduce_scatter(call->send, call->receive, call->counts, call->type, call->op, call->comm);
}

static void reduce_scatter_block(const Call *call) {
    MPI_Reduce_scatter_block(call->send, call->receive, call->count, call->type, call->op,
                             call->comm);
}

const Collective COLLECTIVES[COLLECTIVE_COUNT] = {
    {"bcast", ROOT_INPUT | ONE_BUFFER, bcast},
    {"reduce", ROOT_OUTPUT | SUMS, reduce},
    {"allreduce", SUMS, allreduce},
    {"allgather", WIDE_OUTPUT, allgather},
    {"alltoall", WIDE_INPUT | WIDE_OUTPUT, alltoall},
    {"gather", ROOT_OUTPUT | WIDE_OUTPUT, gather},
    {"scatter", ROOT_INPUT | WIDE_INPUT, scatter},
    {"barrier", NO_DATA, barrier},
    {"allgatherv", WIDE_OUTPUT | UNEVEN, allgatherv},
    {"alltoallv", WIDE_INPUT | WIDE_OUTPUT | UNEVEN, alltoallv},
    {"gatherv", ROOT_OUTPUT | WIDE_OUTPUT | UNEVEN, gatherv},
    {"scatterv", ROOT_INPUT | WIDE_INPUT | UNEVEN, scatterv},
    {"reduce_scatter", WIDE_INPUT | SUMS | UNEVEN, reduce_scatter},
    {"reduce_scatter_block", WIDE_INPUT | SUMS, reduce_scatter_block},
};
