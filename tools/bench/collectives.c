#include "tools/bench/collectives.h"

#include <stdio.h>

#define BLOCK call->count, call->type
#define FOLDED call->send, call->receive, BLOCK, call->op
#define IN_EVEN call->send, BLOCK
#define OUT_EVEN call->receive, BLOCK
#define IN_VARIED call->send, call->counts, call->offsets, call->type
#define OUT_VARIED call->receive, call->counts, call->offsets, call->type
#define TYPED(offsets)                                                                    \
    call->send, call->counts, offsets, call->types, call->receive, call->counts, offsets, \
        call->types

#define DEFINE(Name, name, ...)                                                  \
    static void name(Call *call) {                                               \
        (void)CALL_IN_FORM(call->form, &call->request, Name, name, __VA_ARGS__); \
    }

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the caller waits. */
DEFINE(Bcast, bcast, call->receive, BLOCK, call->root, call->comm)
DEFINE(Reduce, reduce, FOLDED, call->root, call->comm)
DEFINE(Allreduce, allreduce, FOLDED, call->comm)
DEFINE(Allgather, allgather, IN_EVEN, OUT_EVEN, call->comm)
DEFINE(Alltoall, alltoall, IN_EVEN, OUT_EVEN, call->comm)
DEFINE(Gather, gather, IN_EVEN, OUT_EVEN, call->root, call->comm)
DEFINE(Scatter, scatter, IN_EVEN, OUT_EVEN, call->root, call->comm)
DEFINE(Barrier, barrier, call->comm)
DEFINE(Allgatherv, allgatherv, IN_EVEN, OUT_VARIED, call->comm)
DEFINE(Alltoallv, alltoallv, IN_VARIED, OUT_VARIED, call->comm)
DEFINE(Gatherv, gatherv, IN_EVEN, OUT_VARIED, call->root, call->comm)
DEFINE(Scatterv, scatterv, IN_VARIED, OUT_EVEN, call->root, call->comm)
DEFINE(Reduce_scatter, reduce_scatter, call->send, call->receive, call->counts, call->type,
       call->op, call->comm)
DEFINE(Reduce_scatter_block, reduce_scatter_block, FOLDED, call->comm)
DEFINE(Alltoallw, alltoallw, TYPED(call->byte_offsets), call->comm)
DEFINE(Scan, scan, FOLDED, call->comm)
DEFINE(Exscan, exscan, FOLDED, call->comm)
DEFINE(Neighbor_allgather, neighbor_allgather, IN_EVEN, OUT_EVEN, call->comm)
DEFINE(Neighbor_allgatherv, neighbor_allgatherv, IN_EVEN, OUT_VARIED, call->comm)
DEFINE(Neighbor_alltoall, neighbor_alltoall, IN_EVEN, OUT_EVEN, call->comm)
DEFINE(Neighbor_alltoallv, neighbor_alltoallv, IN_VARIED, OUT_VARIED, call->comm)
DEFINE(Neighbor_alltoallw, neighbor_alltoallw, TYPED(call->long_offsets), call->comm)
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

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
    {"alltoallw", WIDE_INPUT | WIDE_OUTPUT | UNEVEN, alltoallw},
    {"scan", SUMS | PREFIX | INCLUSIVE, scan},
    {"exscan", SUMS | PREFIX, exscan},
    {"neighbor_allgather", RING | WIDE_OUTPUT, neighbor_allgather},
    {"neighbor_allgatherv", RING | WIDE_OUTPUT, neighbor_allgatherv},
    {"neighbor_alltoall", RING | WIDE_INPUT | WIDE_OUTPUT, neighbor_alltoall},
    {"neighbor_alltoallv", RING | WIDE_INPUT | WIDE_OUTPUT, neighbor_alltoallv},
    {"neighbor_alltoallw", RING | WIDE_INPUT | WIDE_OUTPUT, neighbor_alltoallw},
};

Name collective_name(const Collective *collective, Form form) {
    Name name;
    snprintf(name.text, sizeof name.text, "%s%s%s", form == FORM_NONBLOCKING ? "i" : "",
             collective->name, form == FORM_PERSISTENT ? "_init" : "");
    return name;
}
