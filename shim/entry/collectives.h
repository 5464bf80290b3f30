/* The entry points of the collectives, and the way back to the library. They are written once for
 * all three forms and both widths of count: the including file defines Count, Place, WIDE, SUFFIX
 * and CALL_NATIVE. */
#include "shim/comm/states.h"
#include "shim/entry/entry.h"
#include "shim/route/background.h"
#include "shim/route/dispatch.h"
#include "shim/route/shortcut.h"

#define BARE(...) __VA_ARGS__
#define NAME(name) JOIN(name, SUFFIX)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own. */
#define BLOCKING_ENTRY(name, which, parameters, arguments, ...)                               \
    __attribute__((flatten, hot, noinline)) static int JOIN(reroute_, name) parameters {      \
        Communicator *state = state_cached(comm);                                             \
        if (LIKELY(state && shortcut_take(state, &(Call){which, .comm = comm, __VA_ARGS__}))) \
            return MPI_SUCCESS;                                                               \
        return dispatch(state, &(Call){which, .comm = comm, __VA_ARGS__});                    \
    }                                                                                         \
    ENTRY(name, parameters) {                                                                 \
        const Communicator *state = state_cached(comm);                                       \
        bool untouched = state && collective_in(which, state->untouched);                     \
        return untouched ? library.name arguments : JOIN(reroute_, name) arguments;           \
    }

#define IN_BACKGROUND(which, ...)                                                      \
    (Call) {                                                                           \
        which, .comm = comm, .form = FORM_NONBLOCKING, .request = request, __VA_ARGS__ \
    }

#define NONBLOCKING_ENTRY(name, which, parameters, arguments, ...)                                 \
    __attribute__((flatten, hot, noinline)) static int JOIN(start_, name)(BARE parameters,         \
                                                                          MPI_Request * request) { \
        Communicator *state = state_cached(comm);                                                  \
        uint64_t start = tally_begin();                                                            \
        if (state && shortcut_start(state, &IN_BACKGROUND(which, __VA_ARGS__), start))             \
            return background_end_at_once(request);                                                \
        return background_start(&IN_BACKGROUND(which, __VA_ARGS__), start);                        \
    }                                                                                              \
    ENTRY(name, (BARE parameters, MPI_Request * request)) {                                        \
        return JOIN(start_, name)(BARE arguments, request);                                        \
    }

#define PERSISTENT_ENTRY(name, which, parameters, arguments, ...)                       \
    PREFIXED_ENTRY(PERSISTENT_PREFIX, name,                                             \
                   (BARE parameters, MPI_Info info, MPI_Request * request)) {           \
        return background_init(&(Call){which, .comm = comm, .form = FORM_PERSISTENT,    \
                                       .request = request, .info = info, __VA_ARGS__}); \
    }

#define COLLECTIVE(Name, name, ...)                                                               \
    BLOCKING_ENTRY(NAME(Name), __VA_ARGS__, .wide = WIDE, .caller = CALLER)                       \
    IF_NONBLOCKING(NONBLOCKING_ENTRY(NAME(I##name), __VA_ARGS__, .wide = WIDE, .caller = CALLER)) \
    IF_PERSISTENT(PERSISTENT_ENTRY(NAME(Name##_init), __VA_ARGS__, .wide = WIDE, .caller = CALLER))

/* Returns from the library's function for the call's form. */
#define RETURN_NATIVE(Name, name, ...)                                                 \
    IF_NONBLOCKING(if (call->form == FORM_NONBLOCKING) return library.NAME(I##name)(   \
        __VA_ARGS__, call->request);)                                                  \
    IF_PERSISTENT(if (call->form == FORM_PERSISTENT) return library.NAME(Name##_init)( \
        __VA_ARGS__, call->info, call->request);)                                      \
    return library.NAME(Name)(__VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
#define EVEN(address, count, type) {address, type, count, NULL, NULL, NULL}
#define UNEVEN(address, counts, places, type) {address, type, 0, counts, places, NULL}
#define MIXED(address, counts, places, types) {address, MPI_DATATYPE_NULL, 0, counts, places, types}

#define IN_EVEN const void *in, Count in_count, MPI_Datatype in_type
#define OUT_EVEN void *out, Count out_count, MPI_Datatype out_type
#define IN_VARIED const void *in, const Count in_counts[], const Place in_places[], MPI_Datatype in_type
#define OUT_VARIED void *out, const Count out_counts[], const Place out_places[], MPI_Datatype out_type

/* What follows the two names in COLLECTIVE, for those that share their parameters. */
#define FOLDING(which) which, \
    (const void *in, void *out, Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm), \
    (in, out, count, type, op, comm), \
    .send = EVEN(in, count, type), .receive = EVEN(out, count, type), .op = op

#define EVEN_TO_EVEN(which) which, (IN_EVEN, OUT_EVEN, MPI_Comm comm), \
    (in, in_count, in_type, out, out_count, out_type, comm), \
    .send = EVEN(in, in_count, in_type), .receive = EVEN(out, out_count, out_type)

#define EVEN_TO_VARIED(which) which, (IN_EVEN, OUT_VARIED, MPI_Comm comm), \
    (in, in_count, in_type, out, out_counts, out_places, out_type, comm), \
    .send = EVEN(in, in_count, in_type), .receive = UNEVEN(out, out_counts, out_places, out_type)

#define VARIED_TO_VARIED(which) which, (IN_VARIED, OUT_VARIED, MPI_Comm comm), \
    (in, in_counts, in_places, in_type, out, out_counts, out_places, out_type, comm), \
    .send = UNEVEN(in, in_counts, in_places, in_type), \
    .receive = UNEVEN(out, out_counts, out_places, out_type)

#define MIXED_TO_MIXED(which, Offset) which, \
    (const void *in, const Count in_counts[], const Offset in_places[], const MPI_Datatype in_types[], \
     void *out, const Count out_counts[], const Offset out_places[], const MPI_Datatype out_types[], \
     MPI_Comm comm), \
    (in, in_counts, in_places, in_types, out, out_counts, out_places, out_types, comm), \
    .send = MIXED(in, in_counts, in_places, in_types), \
    .receive = MIXED(out, out_counts, out_places, out_types)

#define ROOTED_EVEN(which) which, (IN_EVEN, OUT_EVEN, int root, MPI_Comm comm), \
    (in, in_count, in_type, out, out_count, out_type, root, comm), \
    .send = EVEN(in, in_count, in_type), .receive = EVEN(out, out_count, out_type), .root = root

COLLECTIVE(Bcast, bcast, BCAST,
    (void *buffer, Count count, MPI_Datatype type, int root, MPI_Comm comm),
    (buffer, count, type, root, comm),
    .send = EVEN(buffer, count, type), .receive = EVEN(buffer, count, type), .root = root)

COLLECTIVE(Reduce, reduce, REDUCE,
    (const void *in, void *out, Count count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm),
    (in, out, count, type, op, root, comm),
    .send = EVEN(in, count, type), .receive = EVEN(out, count, type), .op = op, .root = root)

COLLECTIVE(Reduce_scatter, reduce_scatter, REDUCE_SCATTER,
    (const void *in, void *out, const Count counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, counts, type, op, comm),
    .send = EVEN(in, 0, type), .receive = UNEVEN(out, counts, NULL, type), .op = op)

COLLECTIVE(Gatherv, gatherv, GATHERV, (IN_EVEN, OUT_VARIED, int root, MPI_Comm comm),
    (in, in_count, in_type, out, out_counts, out_places, out_type, root, comm),
    .send = EVEN(in, in_count, in_type), .receive = UNEVEN(out, out_counts, out_places, out_type),
    .root = root)

COLLECTIVE(Scatterv, scatterv, SCATTERV, (IN_VARIED, OUT_EVEN, int root, MPI_Comm comm),
    (in, in_counts, in_places, in_type, out, out_count, out_type, root, comm),
    .send = UNEVEN(in, in_counts, in_places, in_type), .receive = EVEN(out, out_count, out_type),
    .root = root)

COLLECTIVE(Allreduce, allreduce, FOLDING(ALLREDUCE))
COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, FOLDING(REDUCE_SCATTER_BLOCK))
COLLECTIVE(Scan, scan, FOLDING(SCAN))
COLLECTIVE(Exscan, exscan, FOLDING(EXSCAN))
COLLECTIVE(Gather, gather, ROOTED_EVEN(GATHER))
COLLECTIVE(Scatter, scatter, ROOTED_EVEN(SCATTER))
COLLECTIVE(Allgather, allgather, EVEN_TO_EVEN(ALLGATHER))
COLLECTIVE(Allgatherv, allgatherv, EVEN_TO_VARIED(ALLGATHERV))
COLLECTIVE(Alltoall, alltoall, EVEN_TO_EVEN(ALLTOALL))
COLLECTIVE(Alltoallv, alltoallv, VARIED_TO_VARIED(ALLTOALLV))
COLLECTIVE(Alltoallw, alltoallw, MIXED_TO_MIXED(ALLTOALLW, Place))
COLLECTIVE(Neighbor_allgather, neighbor_allgather, EVEN_TO_EVEN(NEIGHBOR_ALLGATHER))
COLLECTIVE(Neighbor_allgatherv, neighbor_allgatherv, EVEN_TO_VARIED(NEIGHBOR_ALLGATHERV))
COLLECTIVE(Neighbor_alltoall, neighbor_alltoall, EVEN_TO_EVEN(NEIGHBOR_ALLTOALL))
COLLECTIVE(Neighbor_alltoallv, neighbor_alltoallv, VARIED_TO_VARIED(NEIGHBOR_ALLTOALLV))
COLLECTIVE(Neighbor_alltoallw, neighbor_alltoallw, MIXED_TO_MIXED(NEIGHBOR_ALLTOALLW, MPI_Aint))

#define S_EVEN in, (Count)s->count, s->type
#define R_EVEN out, (Count)r->count, r->type
#define S_VARIED in, s->counts, s->displacements, s->type
#define R_VARIED out, r->counts, r->displacements, r->type
#define S_AND_R_MIXED in, s->counts, s->displacements, s->types, out, r->counts, r->displacements, r->types
#define FOLDED in, R_EVEN, call->op

int CALL_NATIVE(const Call *call) {
    const Arguments *s = &call->send, *r = &call->receive;
    const void *in = s->address;
    void *out = (void *)r->address;
    int root = call->root;
    MPI_Comm comm = call->comm;
    switch (call->collective) {
    case BCAST: RETURN_NATIVE(Bcast, bcast, R_EVEN, root, comm);
    case REDUCE: RETURN_NATIVE(Reduce, reduce, FOLDED, root, comm);
    case ALLREDUCE: RETURN_NATIVE(Allreduce, allreduce, FOLDED, comm);
    case REDUCE_SCATTER_BLOCK: RETURN_NATIVE(Reduce_scatter_block, reduce_scatter_block, FOLDED, comm);
    case REDUCE_SCATTER: RETURN_NATIVE(Reduce_scatter, reduce_scatter, in, out, r->counts, r->type, call->op, comm);
    case SCAN: RETURN_NATIVE(Scan, scan, FOLDED, comm);
    case EXSCAN: RETURN_NATIVE(Exscan, exscan, FOLDED, comm);
    case GATHER: RETURN_NATIVE(Gather, gather, S_EVEN, R_EVEN, root, comm);
    case GATHERV: RETURN_NATIVE(Gatherv, gatherv, S_EVEN, R_VARIED, root, comm);
    case SCATTER: RETURN_NATIVE(Scatter, scatter, S_EVEN, R_EVEN, root, comm);
    case SCATTERV: RETURN_NATIVE(Scatterv, scatterv, S_VARIED, R_EVEN, root, comm);
    case ALLGATHER: RETURN_NATIVE(Allgather, allgather, S_EVEN, R_EVEN, comm);
    case ALLGATHERV: RETURN_NATIVE(Allgatherv, allgatherv, S_EVEN, R_VARIED, comm);
    case ALLTOALL: RETURN_NATIVE(Alltoall, alltoall, S_EVEN, R_EVEN, comm);
    case ALLTOALLV: RETURN_NATIVE(Alltoallv, alltoallv, S_VARIED, R_VARIED, comm);
    case ALLTOALLW: RETURN_NATIVE(Alltoallw, alltoallw, S_AND_R_MIXED, comm);
    case NEIGHBOR_ALLGATHER: RETURN_NATIVE(Neighbor_allgather, neighbor_allgather, S_EVEN, R_EVEN, comm);
    case NEIGHBOR_ALLGATHERV: RETURN_NATIVE(Neighbor_allgatherv, neighbor_allgatherv, S_EVEN, R_VARIED, comm);
    case NEIGHBOR_ALLTOALL: RETURN_NATIVE(Neighbor_alltoall, neighbor_alltoall, S_EVEN, R_EVEN, comm);
    case NEIGHBOR_ALLTOALLV: RETURN_NATIVE(Neighbor_alltoallv, neighbor_alltoallv, S_VARIED, R_VARIED, comm);
    case NEIGHBOR_ALLTOALLW: RETURN_NATIVE(Neighbor_alltoallw, neighbor_alltoallw, S_AND_R_MIXED, comm);
    default: return call_native_barrier(call);
    }
}
/* clang-format on */
