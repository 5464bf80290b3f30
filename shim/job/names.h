/* The MPI functions that the shim replaces. X gets a prefix, such as MPI_, and the rest of a name.
 * Who uses the list defines IN_ALL_FORMS and LARGE_COUNT_FUNCTIONS, since libraries differ there.
 */
#pragma once

/* clang-format off */
#define COUNTED_FUNCTIONS(X, suffix) \
    IN_ALL_FORMS(X, Bcast, bcast, suffix) \
    IN_ALL_FORMS(X, Reduce, reduce, suffix) \
    IN_ALL_FORMS(X, Allreduce, allreduce, suffix) \
    IN_ALL_FORMS(X, Allgather, allgather, suffix) \
    IN_ALL_FORMS(X, Allgatherv, allgatherv, suffix) \
    IN_ALL_FORMS(X, Alltoall, alltoall, suffix) \
    IN_ALL_FORMS(X, Alltoallv, alltoallv, suffix) \
    IN_ALL_FORMS(X, Alltoallw, alltoallw, suffix) \
    IN_ALL_FORMS(X, Gather, gather, suffix) \
    IN_ALL_FORMS(X, Gatherv, gatherv, suffix) \
    IN_ALL_FORMS(X, Scatter, scatter, suffix) \
    IN_ALL_FORMS(X, Scatterv, scatterv, suffix) \
    IN_ALL_FORMS(X, Reduce_scatter, reduce_scatter, suffix) \
    IN_ALL_FORMS(X, Reduce_scatter_block, reduce_scatter_block, suffix) \
    IN_ALL_FORMS(X, Scan, scan, suffix) \
    IN_ALL_FORMS(X, Exscan, exscan, suffix) \
    IN_ALL_FORMS(X, Neighbor_allgather, neighbor_allgather, suffix) \
    IN_ALL_FORMS(X, Neighbor_allgatherv, neighbor_allgatherv, suffix) \
    IN_ALL_FORMS(X, Neighbor_alltoall, neighbor_alltoall, suffix) \
    IN_ALL_FORMS(X, Neighbor_alltoallv, neighbor_alltoallv, suffix) \
    IN_ALL_FORMS(X, Neighbor_alltoallw, neighbor_alltoallw, suffix)

#define CONSTRUCTORS(X) \
    X(MPI_, Comm_split) X(MPI_, Comm_split_type) X(MPI_, Comm_dup) X(MPI_, Comm_dup_with_info) \
    X(MPI_, Comm_create) X(MPI_, Comm_create_group) X(MPI_, Cart_create) X(MPI_, Cart_sub) \
    X(MPI_, Graph_create) X(MPI_, Dist_graph_create) X(MPI_, Dist_graph_create_adjacent) \
    X(MPI_, Intercomm_create) X(MPI_, Intercomm_merge)

#define REPLACED_FUNCTIONS(X) \
    COUNTED_FUNCTIONS(X, ) LARGE_COUNT_FUNCTIONS(X) IN_ALL_FORMS(X, Barrier, barrier, ) \
    CONSTRUCTORS(X) X(MPI_, Init) X(MPI_, Init_thread) X(MPI_, Finalize) X(MPI_, Abort) \
    X(MPI_, Comm_free) X(MPI_, Comm_disconnect) X(MPI_, Comm_set_attr) X(MPI_, Op_free) \
    X(MPI_, Iprobe) X(MPI_, Improbe) X(MPI_, Start) X(MPI_, Startall) X(MPI_, Request_free) \
    X(MPI_, Wait) X(MPI_, Waitall) X(MPI_, Waitany) X(MPI_, Waitsome) \
    X(MPI_, Test) X(MPI_, Testall) X(MPI_, Testany) X(MPI_, Testsome)
/* clang-format on */
