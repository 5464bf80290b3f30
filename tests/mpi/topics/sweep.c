// Every collective from nothing to many segments, on communicators of many sizes and orders.
#include "tests/mpi/harness/call.h"

#include <time.h>
#include <unistd.h>

static void sweep_sizes(MPI_Comm comm, uint32_t seed, int longest) {
    // Odd and shorter than the communicator, so that blocks come out uneven and empty.
    const int counts[] = {0, 1, 7, 1031, longest};
    for (int index = 0; index < COUNT_OF(counts); index++) {
        seed = mix(seed, index);
        call_check_each((Call){.comm = comm,
                               .count = counts[index],
                               .root = (int)(seed % 1000) % comm_size(comm),
                               .narrow = seed >> 8 & 1 && counts[index] != longest,
                               .in_place = seed >> 9 & 1,
                               .seed = seed});
    }
}

static void sweep_roots(MPI_Comm comm) {
    FOR_EACH_COLLECTIVE(collective) {
        if (!shapes[collective].from_root && !shapes[collective].to_root)
            continue;
        for (int root = 0; root < comm_size(comm); root++)
            call_check((Call){collective, comm, root, 700, .in_place = root % 2, .seed = root});
    }
}

// From 12 ranks come 5 and 7, then 2, 3, 3 and 4; and 1 and 11, then 8 and 3.
static void sweep_parts(MPI_Comm parent, int first_size, int depth) {
    int rank = comm_rank(parent);
    MPI_Comm part = comm_split(parent, rank < first_size, -rank);
    sweep_sizes(part, first_size + depth, 5003);
    sweep_roots(part);
    if (depth > 0)
        sweep_parts(part, 3, depth - 1);
    MPI_Comm_free(&part);
}

TOPIC(sweep) {
    sweep_sizes(MPI_COMM_WORLD, 1, 20011);
    sweep_roots(MPI_COMM_WORLD);
    MPI_Comm shuffled = comm_shuffle(MPI_COMM_WORLD, 2);
    sweep_sizes(shuffled, 2, 3001);
    sweep_parts(shuffled, comm_size(shuffled) * 5 / 12, 1);
    sweep_parts(MPI_COMM_WORLD, 1, 1);
    MPI_Comm_free(&shuffled);
}

// Long enough for one-copy transfers, and to wrap any ring of slots several times.
TOPIC(long_messages) {
    FOR_EACH_COLLECTIVE(collective) {
        bool many = shapes[collective].sends_many || shapes[collective].receives_many;
        for (int turn = 0; turn < 3; turn++) {
            // On the last turn, ranks that can be copied from directly meet ranks that cannot.
            bool awkward = turn == 2 && comm_rank(MPI_COMM_WORLD) % 2;
            call_check((Call){collective, MPI_COMM_WORLD, turn % 2, many ? 70001 : 600011,
                              .in_place = turn == 1, .guarded = true, .seed = turn,
                              .send_layout = awkward ? LAYOUT_VECTOR : LAYOUT_PLAIN,
                              .receive_layout = awkward ? LAYOUT_PADDED : LAYOUT_PLAIN});
        }
    }
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Nobody leaves a barrier before the last rank has come. All ranks read one machine's clock.
TOPIC(barrier_waits) {
    MPI_Comm comm = comm_shuffle(MPI_COMM_WORLD, 3);
    int rank = comm_rank(comm), size = comm_size(comm);
    for (int late = 0; late < size && shape_is_selected(BARRIER); late++) {
        if (rank == late)
            usleep(2000);
        double came = seconds_now();
        call_check((Call){BARRIER, comm, .count = 0});
        double left = seconds_now();
        for (int peer = 0; peer < size && rank == late; peer++)
            if (peer != late)
                MPI_Send(&came, 1, MPI_DOUBLE, peer, 0, comm);
        if (rank != late)
            MPI_Recv(&came, 1, MPI_DOUBLE, late, 0, comm, MPI_STATUS_IGNORE);
        CHECK(left >= came, "rank %d left the barrier before rank %d came", rank, late);
    }
    MPI_Comm_free(&comm);
}

// Rows and planes of a process grid are sub-boxes of a torus; thinning them out leaves holes.
TOPIC(boxes) {
    int rank = comm_rank(MPI_COMM_WORLD);
    const int colors[] = {rank % 3, rank / 3,           rank % 4,
                          rank / 6, (rank + 1) % 4 / 2, rank % 5 == 0};
    for (int index = 0; index < COUNT_OF(colors); index++) {
        MPI_Comm box = comm_split(MPI_COMM_WORLD, colors[index], index % 2 ? -rank : rank);
        call_check_each((Call){.comm = box, .count = 4099, .root = index % comm_size(box)});
        MPI_Comm_free(&box);
    }
}
