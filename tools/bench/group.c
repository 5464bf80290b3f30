#include "tools/bench/group.h"

#include <time.h>

static void split_into_groups(Group *group, bool strided, int size) {
    int groups = group->size / size;
    int color = strided ? group->rank % groups : group->rank / size;
    MPI_Comm_split(MPI_COMM_WORLD, group->rank < groups * size ? color : MPI_UNDEFINED, group->rank,
                   &group->comm);
    group->rank = (strided ? group->rank / groups : group->rank) % size;
    group->size = size;
}

static void join_halves(Group *group) {
    group->senders = group->size / 2;
    bool sends = group->rank < group->senders;
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, sends, group->rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, sends ? group->senders : 0, 1, &group->comm);
    MPI_Comm_free(&half);
}

Group group_create(CommKind kind, int size) {
    Group group = {.comm = MPI_COMM_WORLD};
    MPI_Comm_rank(MPI_COMM_WORLD, &group.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &group.size);
    group.is_last = group.rank == group.size - 1;
    if (kind == COMM_SUB || kind == COMM_STRIDED || (size && size < group.size))
        split_into_groups(&group, kind == COMM_STRIDED, size ? size : (group.size + 1) / 2);
    else if (kind == COMM_INTER)
        join_halves(&group);
    return group;
}

void group_free(Group *group) {
    if (group->comm != MPI_COMM_WORLD && group->comm != MPI_COMM_NULL)
        MPI_Comm_free(&group->comm);
}

int group_root_argument(const Group *group, int root) {
    if (group->rank >= group->senders)
        return root;
    return group->rank == root ? MPI_ROOT : MPI_PROC_NULL;
}

/* Up a binomial tree and down again. */
double world_maximum(double value) {
    int rank, size, bit = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (; bit < size && !(rank & bit); bit *= 2) {
        double theirs = value;
        if (rank + bit < size)
            MPI_Recv(&theirs, 1, MPI_DOUBLE, rank + bit, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        value = theirs > value ? theirs : value;
    }
    if (rank > 0) {
        MPI_Send(&value, 1, MPI_DOUBLE, rank - bit, 0, MPI_COMM_WORLD);
        MPI_Recv(&value, 1, MPI_DOUBLE, rank - bit, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    while (bit /= 2)
        if (rank + bit < size)
            MPI_Send(&value, 1, MPI_DOUBLE, rank + bit, 0, MPI_COMM_WORLD);
    return value;
}

/* Ranks leave a barrier at different times. Where they share a clock, as in a simulation, they
 * can do better and leave at one instant. */
void world_start_together(void) {
    static const double NOTICE_SECONDS = 0.002;
    double start = world_maximum(MPI_Wtime()) + NOTICE_SECONDS;
    int *is_global, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, &is_global, &found);
    double wait = start - MPI_Wtime();
    if (found && *is_global && wait > 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)(wait * 1e9)}, NULL);
}
