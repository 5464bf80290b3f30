// Communicators, types and operations come and go, and their handles are used again at once.
#include "tests/mpi/harness/call.h"

static void check_briefly(MPI_Comm comm, int seed) {
    call_check((Call){ALLREDUCE, comm, .count = 3, .seed = seed});
    call_check((Call){BCAST, comm, seed % comm_size(comm), .count = 3, .seed = seed});
}

TOPIC(reused_handles) {
    int rank = comm_rank(MPI_COMM_WORLD);
    for (int turn = 0; turn < 100; turn++) {
        MPI_Comm comm = comm_split(MPI_COMM_WORLD, rank % (1 + turn % 3), turn % 2 ? rank : -rank);
        check_briefly(comm, turn);
        (turn % 4 ? MPI_Comm_free : MPI_Comm_disconnect)(&comm);
    }
    // Successive types have one size and another layout; successive operations differ likewise.
    for (int turn = 0; turn < 3 * LAYOUT_COUNT; turn++)
        call_check(
            (Call){BCAST, MPI_COMM_WORLD, .count = 6, .receive_layout = turn % LAYOUT_COUNT});
    for (int turn = 0; turn < 4 * LAYOUT_BOTTOM; turn++)
        call_check((Call){ALLREDUCE, MPI_COMM_WORLD, .count = 6,
                          .send_layout = turn % LAYOUT_BOTTOM,
                          .fold = turn % 3 ? FOLD_COMMUTATIVE : FOLD_ORDERED});
}

// Freeing waits for nobody, and a rank that has moved on does not disturb one that has not.
TOPIC(staggered_free) {
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD), word = 0;
    for (int turn = 0; turn < 40; turn++) {
        MPI_Comm comm = comm_shuffle(MPI_COMM_WORLD, turn);
        check_briefly(comm, turn);
        if (rank > 0)
            MPI_Recv(&word, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Comm_free(&comm);
        if (rank + 1 < size)
            MPI_Ssend(&word, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    }
}

// Rank 0 runs out of whatever communicators take while its peers have plenty.
TOPIC(lopsided_communicators) {
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    MPI_Comm pairs[80];
    for (int index = 0; index < COUNT_OF(pairs); index++) {
        bool member = rank == 0 || rank == 1 + index % (size - 1);
        pairs[index] = comm_split(MPI_COMM_WORLD, member ? 0 : 1 + rank, rank);
        check_briefly(pairs[index], index);
    }
    MPI_Comm all = comm_shuffle(MPI_COMM_WORLD, 1);
    call_check_comm(all);
    for (int index = 0; index < COUNT_OF(pairs); index++) {
        check_briefly(pairs[index], index);
        MPI_Comm_free(&pairs[index]);
    }
    call_check_comm(all);
    MPI_Comm_free(&all);
}

// MPICH has 2,046 communicators in all, so the shim cannot take one for each of these.
TOPIC(live_communicators) {
    static MPI_Comm comms[1500];
    for (int index = 0; index < COUNT_OF(comms); index++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[index]);
        check_briefly(comms[index], index);
    }
    for (int index = 0; index < COUNT_OF(comms); index++) {
        check_briefly(comms[index], index + 1);
        MPI_Comm_free(&comms[index]);
    }
}

static void communicators_make(int count, bool use, bool free_them) {
    for (int turn = 0; turn < count; turn++) {
        MPI_Comm comm = comm_shuffle(MPI_COMM_WORLD, turn);
        if (use)
            check_briefly(comm, turn);
        if (free_them)
            MPI_Comm_free(&comm);
    }
}

TOPIC(freed_communicators) {
    communicators_make(500, true, true);
    long before = resident_kilobytes();
    int descriptors = descriptor_count();
    communicators_make(10000, true, true);
    check_growth(before, 2048);
    CHECK(descriptor_count() == descriptors, "descriptors leaked");
}

// Unused communicators show what the library itself keeps. Using one may add 4 KiB.
TOPIC(leaked_communicators) {
    int descriptors = descriptor_count();
    long start = resident_kilobytes();
    communicators_make(1000, false, false);
    long before = resident_kilobytes();
    communicators_make(10000, true, false);
    check_growth(before, 10 * (before - start) + 4L * 10000);
    CHECK(descriptor_count() == descriptors, "descriptors leaked");
}

// A million drawn calls on 100,000 communicators. The first tenth is the warm-up.
TOPIC(soak) {
    enum { COMMUNICATORS = 100000, CALLS_EACH = 10 };
    uint32_t state = 1;
    long before = 0;
    int descriptors = 0;
    for (int turn = 0; turn < COMMUNICATORS; turn++) {
        if (turn == COMMUNICATORS / 10) {
            before = resident_kilobytes();
            descriptors = descriptor_count();
        }
        MPI_Comm comm = comm_shuffle(MPI_COMM_WORLD, turn);
        for (int index = 0; index < CALLS_EACH; index++)
            call_check(call_draw(&state, index % 3 ? comm : MPI_COMM_WORLD,
                                 draw(&state, 500) ? 64 : 32768));
        MPI_Comm_free(&comm);
    }
    check_growth(before, 4096);
    CHECK(descriptor_count() == descriptors, "descriptors leaked");
}
