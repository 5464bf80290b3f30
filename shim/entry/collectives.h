/* The entry points of the rerouted collectives, and the way back to the library. They are written
 * once for both widths of count: the including file defines Count, Place, WIDE, NAME(name) and
 * CALL_NATIVE. */
#include "shim/comm/states.h"
#include "shim/entry/entry.h"
#include "shim/route/dispatch.h"
#include "shim/route/shortcut.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own. */
#define COLLECTIVE_ENTRY(name, which, parameters, arguments, ...)                             \
    __attribute__((flatten, hot, noinline)) static int reroute_##name parameters {            \
        Communicator *state = state_cached(comm);                                             \
        if (LIKELY(state && shortcut_take(state, &(Call){which, .comm = comm, __VA_ARGS__}))) \
            return MPI_SUCCESS;                                                               \
        return dispatch(state, &(Call){which, .comm = comm, __VA_ARGS__});                    \
    }                                                                                         \
    ENTRY(name, parameters, arguments) {                                                      \
        const Communicator *state = state_cached(comm);                                       \
        bool untouched = state && collective_in(which, state->untouched);                     \
        return untouched ? library.name arguments : reroute_##name arguments;                 \
    }
#define COLLECTIVE(name, ...) COLLECTIVE_ENTRY(name, __VA_ARGS__, .wide = WIDE)
/* NOLINTEND(bugprone-macro-parentheses) */

#define EVEN(address, count, type) \
    { address, type, count, NULL, NULL }
#define UNEVEN(address, counts, places, type) \
    { address, type, 0, counts, places }

/* clang-format off */
COLLECTIVE(NAME(Bcast), BCAST,
    (void *buffer, Count count, MPI_Datatype type, int root, MPI_Comm comm),
    (buffer, count, type, root, comm),
    .send = EVEN(buffer, count, type), .receive = EVEN(buffer, count, type), .root = root)

COLLECTIVE(NAME(Reduce), REDUCE,
    (const void *in, void *out, Count count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm),
    (in, out, count, type, op, root, comm),
    .send = EVEN(in, count, type), .receive = EVEN(out, count, type), .op = op, .root = root)

COLLECTIVE(NAME(Allreduce), ALLREDUCE,
    (const void *in, void *out, Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, count, type, op, comm),
    .send = EVEN(in, count, type), .receive = EVEN(out, count, type), .op = op)

COLLECTIVE(NAME(Reduce_scatter_block), REDUCE_SCATTER_BLOCK,
    (const void *in, void *out, Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, count, type, op, comm),
    .send = EVEN(in, count, type), .receive = EVEN(out, count, type), .op = op)

COLLECTIVE(NAME(Reduce_scatter), REDUCE_SCATTER,
    (const void *in, void *out, const Count counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, counts, type, op, comm),
    .send = EVEN(in, 0, type), .receive = UNEVEN(out, counts, NULL, type), .op = op)

#define IN_EVEN const void *in, Count in_count, MPI_Datatype in_type
#define OUT_EVEN void *out, Count out_count, MPI_Datatype out_type
#define IN_VARIED const void *in, const Count in_counts[], const Place in_places[], MPI_Datatype in_type
#define OUT_VARIED void *out, const Count out_counts[], const Place out_places[], MPI_Datatype out_type

COLLECTIVE(NAME(Allgather), ALLGATHER, (IN_EVEN, OUT_EVEN, MPI_Comm comm),
    (in, in_count, in_type, out, out_count, out_type, comm),
    .send = EVEN(in, in_count, in_type), .receive = EVEN(out, out_count, out_type))

COLLECTIVE(NAME(Allgatherv), ALLGATHERV, (IN_EVEN, OUT_VARIED, MPI_Comm comm),
    (in, in_count, in_type, out, out_counts, out_places, out_type, comm),
    .send = EVEN(in, in_count, in_type), .receive = UNEVEN(out, out_counts, out_places, out_type))

COLLECTIVE(NAME(Alltoall), ALLTOALL, (IN_EVEN, OUT_EVEN, MPI_Comm comm),
    (in, in_count, in_type, out, out_count, out_type, comm),
    .send = EVEN(in, in_count, in_type), .receive = EVEN(out, out_count, out_type))

COLLECTIVE(NAME(Alltoallv), ALLTOALLV, (IN_VARIED, OUT_VARIED, MPI_Comm comm),
    (in, in_counts, in_places, in_type, out, out_counts, out_places, out_type, comm),
    .send = UNEVEN(in, in_counts, in_places, in_type),
    .receive = UNEVEN(out, out_counts, out_places, out_type))

COLLECTIVE(NAME(Gather), GATHER, (IN_EVEN, OUT_EVEN, int root, MPI_Comm comm),
    (in, in_count, in_type, out, out_count, out_type, root, comm),
    .send = EVEN(in, in_count, in_type), .receive = EVEN(out, out_count, out_type), .root = root)

COLLECTIVE(NAME(Gatherv), GATHERV, (IN_EVEN, OUT_VARIED, int root, MPI_Comm comm),
    (in, in_count, in_type, out, out_counts, out_places, out_type, root, comm),
    .send = EVEN(in, in_count, in_type), .receive = UNEVEN(out, out_counts, out_places, out_type),
    .root = root)

COLLECTIVE(NAME(Scatter), SCATTER, (IN_EVEN, OUT_EVEN, int root, MPI_Comm comm),
    (in, in_count, in_type, out, out_count, out_type, root, comm),
    .send = EVEN(in, in_count, in_type), .receive = EVEN(out, out_count, out_type), .root = root)

COLLECTIVE(NAME(Scatterv), SCATTERV, (IN_VARIED, OUT_EVEN, int root, MPI_Comm comm),
    (in, in_counts, in_places, in_type, out, out_count, out_type, root, comm),
    .send = UNEVEN(in, in_counts, in_places, in_type), .receive = EVEN(out, out_count, out_type),
    .root = root)
/* clang-format on */

int CALL_NATIVE(const Call *call) {
    const Arguments *s = &call->send, *r = &call->receive;
    const void *in = s->address;
    void *out = (void *)r->address;
    Count in_count = (Count)s->count, out_count = (Count)r->count;
    int root = call->root;
    MPI_Comm comm = call->comm;
    switch (call->collective) {
    case BCAST:
        return library.NAME(Bcast)(out, out_count, r->type, root, comm);
    case REDUCE:
        return library.NAME(Reduce)(in, out, out_count, r->type, call->op, root, comm);
    case ALLREDUCE:
        return library.NAME(Allreduce)(in, out, out_count, r->type, call->op, comm);
    case REDUCE_SCATTER_BLOCK:
        return library.NAME(Reduce_scatter_block)(in, out, out_count, r->type, call->op, comm);
    case REDUCE_SCATTER:
        return library.NAME(Reduce_scatter)(in, out, r->counts, r->type, call->op, comm);
    case ALLGATHER:
        return library.NAME(Allgather)(in, in_count, s->type, out, out_count, r->type, comm);
    case ALLGATHERV:
        return library.NAME(Allgatherv)(in, in_count, s->type, out, r->counts, r->displacements,
                                        r->type, comm);
    case ALLTOALL:
        return library.NAME(Alltoall)(in, in_count, s->type, out, out_count, r->type, comm);
    case ALLTOALLV:
        return library.NAME(Alltoallv)(in, s->counts, s->displacements, s->type, out, r->counts,
                                       r->displacements, r->type, comm);
    case GATHER:
        return library.NAME(Gather)(in, in_count, s->type, out, out_count, r->type, root, comm);
    case GATHERV:
        return library.NAME(Gatherv)(in, in_count, s->type, out, r->counts, r->displacements,
                                     r->type, root, comm);
    case SCATTER:
        return library.NAME(Scatter)(in, in_count, s->type, out, out_count, r->type, root, comm);
    case SCATTERV:
        return library.NAME(Scatterv)(in, s->counts, s->displacements, s->type, out, out_count,
                                      r->type, root, comm);
    default:
        return library.Barrier(comm);
    }
}
