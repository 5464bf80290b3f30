// MPI-4's large-count calls on odd ranks meet the plain ones on even ranks.
#include "tests/mpi/harness/call.h"

#if MPI_VERSION >= 4

typedef struct {
    MPI_Count counts[MOST_RANKS];
    MPI_Aint displacements[MOST_RANKS];
} Wide;

static Wide widen(Argument argument, bool counts_here, int size) {
    Wide wide = {0};
    for (int rank = 0; rank < size && counts_here; rank++) {
        wide.counts[rank] = argument.counts[rank];
        wide.displacements[rank] = argument.displacements[rank];
    }
    return wide;
}

static int invoke_varying(Collective collective, Argument send, Argument receive, MPI_Op op,
                          int root, MPI_Comm comm) {
    Shape shape = shapes[collective];
    bool is_root = comm_rank(comm) == root;
    bool sends = shape.sends_many && send.address != MPI_IN_PLACE && (is_root || !shape.from_root);
    bool receives = (shape.receives_many || shape.folds) && (is_root || !shape.to_root);
    Wide out = widen(send, sends, comm_size(comm)), in = widen(receive, receives, comm_size(comm));
    if (collective == ALLGATHERV)
        return MPI_Allgatherv_c(send.address, send.count, send.type, receive.address, in.counts,
                                in.displacements, receive.type, comm);
    if (collective == ALLTOALLV)
        return MPI_Alltoallv_c(send.address, out.counts, out.displacements, send.type,
                               receive.address, in.counts, in.displacements, receive.type, comm);
    if (collective == ALLTOALLW) {
        send.displacements = send.places;
        receive.displacements = receive.places;
        out = widen(send, sends, comm_size(comm));
        in = widen(receive, receives, comm_size(comm));
        return MPI_Alltoallw_c(send.address, out.counts, out.displacements, send.types,
                               receive.address, in.counts, in.displacements, receive.types, comm);
    }
    if (collective == GATHERV)
        return MPI_Gatherv_c(send.address, send.count, send.type, receive.address, in.counts,
                             in.displacements, receive.type, root, comm);
    if (collective == SCATTERV)
        return MPI_Scatterv_c(send.address, out.counts, out.displacements, send.type,
                              receive.address, receive.count, receive.type, root, comm);
    return MPI_Reduce_scatter_c(send.address, receive.address, in.counts, receive.type, op, comm);
}

static int invoke_large(Collective collective, Argument send, Argument receive, MPI_Op op, int root,
                        MPI_Comm comm) {
    void *from = send.address, *to = receive.address;
    if (shapes[collective].varies)
        return invoke_varying(collective, send, receive, op, root, comm);
    if (collective == BCAST)
        return MPI_Bcast_c(to, receive.count, receive.type, root, comm);
    if (collective == REDUCE)
        return MPI_Reduce_c(from, to, receive.count, receive.type, op, root, comm);
    if (collective == ALLREDUCE || collective == REDUCE_SCATTER_BLOCK)
        return (collective == ALLREDUCE ? MPI_Allreduce_c : MPI_Reduce_scatter_block_c)(
            from, to, receive.count, receive.type, op, comm);
    if (collective == ALLGATHER || collective == ALLTOALL)
        return (collective == ALLGATHER ? MPI_Allgather_c : MPI_Alltoall_c)(
            from, send.count, send.type, to, receive.count, receive.type, comm);
    if (collective == GATHER || collective == SCATTER)
        return (collective == GATHER ? MPI_Gather_c : MPI_Scatter_c)(
            from, send.count, send.type, to, receive.count, receive.type, root, comm);
    return shape_invoke(collective, send, receive, op, root, comm);
}

TOPIC(large_counts) {
    for (int turn = 0; turn < 4; turn++)
        call_check_each((Call){.comm = MPI_COMM_WORLD,
                               .root = turn / 2,
                               .count = turn % 2 ? 20011 : 5,
                               .in_place = turn == 3,
                               .invoke = comm_rank(MPI_COMM_WORLD) % 2 ? invoke_large : NULL});
}

#endif
