// A fixed series of calls, for scripts that know what the report must then say. Four ranks.
#include "tests/mpi/harness/call.h"

#include <unistd.h>

static void repeat(int times, Call call) {
    for (int turn = 0; turn < times; turn++)
        call_check(call);
}

static void exchange_with_types(MPI_Comm comm) {
    int rank = comm_rank(comm), ones[] = {1, 1, 1, 1}, offsets[4], out[4], in[4];
    MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    for (int peer = 0; peer < 4; peer++) {
        offsets[peer] = peer * (int)sizeof(int);
        out[peer] = 10 * rank + peer;
    }
    MPI_Alltoallw(out, ones, offsets, types, in, ones, offsets, types, comm);
    for (int peer = 0; peer < 4; peer++)
        CHECK(in[peer] == 10 * peer + rank, "alltoallw brought %d from %d", in[peer], peer);
}

TOPIC(counted) {
    MPI_Comm world = MPI_COMM_WORLD;
    int rank = comm_rank(world);
    CHECK(comm_size(world) == 4, "this topic needs four ranks");
    repeat(7, (Call){BCAST, world, .count = 1024});
    repeat(2, (Call){BCAST, world, 1, .count = 513});
    repeat(3, (Call){BCAST, world, 2, .count = 1025});
    repeat(5, (Call){ALLREDUCE, world, .count = 2});
    repeat(4, (Call){ALLREDUCE, world, .count = 64, .fold = FOLD_ORDERED});
    repeat(6, (Call){ALLGATHER, world, .count = 8});
    repeat(2, (Call){ALLTOALLV, world, .count = 100});
    repeat(2, (Call){SCAN, world, .count = 1});
    repeat(1, (Call){EXSCAN, world, .count = 1});
    exchange_with_types(world);
    // World rank 0 is alone, and sees none of the calls of the other three.
    MPI_Comm part = comm_split(world, rank > 0, rank);
    repeat(11, (Call){BCAST, part, .count = 4});
    MPI_Comm_free(&part);
    if (rank == 3)
        usleep(100000);
    repeat(1, (Call){BARRIER, world, .count = 0});
}

TOPIC(brief) {
    call_check_comm(MPI_COMM_WORLD);
}

// One long exchange of doubles, with no check of its own.
TOPIC(unchecked) {
    enum { COUNT = 1 << 17 };
    static double send[2 * COUNT], receive[2 * COUNT];
    CHECK(comm_size(MPI_COMM_WORLD) == 2, "this topic needs two ranks");
    for (int index = 0; index < 2 * COUNT; index++)
        send[index] = index;
    MPI_Alltoall(send, COUNT, MPI_DOUBLE, receive, COUNT, MPI_DOUBLE, MPI_COMM_WORLD);
}
