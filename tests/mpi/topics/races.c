// Races under the clock of clock_mock.c, which makes the library the faster or the slower.
#include "tests/mpi/clock_mock.h"
#include "tests/mpi/harness/call.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { SETTLING_CALLS = 200, WATCHED_CALLS = 20, FASTER = 40, SLOWER = 250 };

static ClockMock *find_mock(void) {
    FindClockMock *find;
    *(void **)&find = dlsym(RTLD_DEFAULT, "clock_mock");
    CHECK(find, "the clock is not preloaded");
    return find();
}

// All but the size changes from call to call, and now and then a rank comes late.
static void make_calls(Call call, int calls) {
    int rank = comm_rank(call.comm), size = comm_size(call.comm);
    for (int turn = 0; turn < calls; turn++) {
        int step = shapes[call.collective].varies ? 0 : turn; // these set a v-form's size
        call.seed = step + 3;
        call.root = step / 3 % size;
        call.in_place = step % 5 == 1;
        call.in_place &= call.collective != REDUCE || call.root == 0 || REDUCES_IN_PLACE_ANYWHERE;
        call.send_layout = mix(turn, rank) % 2 ? LAYOUT_PADDED : LAYOUT_PLAIN;
        call.receive_layout = mix(rank, turn) % 2 ? LAYOUT_PADDED : LAYOUT_PLAIN;
        if (mix(turn, rank) % 32 == 0)
            usleep(1000);
        call_check(call);
    }
}

static void check_winner(Call call) {
    ClockMock *mock = find_mock();
    long before = mock->library_calls;
    make_calls(call, WATCHED_CALLS);
    long calls = mock->library_calls - before;
    // A challenge to the winner may fall among them.
    CHECK(mock->library_percent < 100 ? calls >= WATCHED_CALLS - 1 : calls <= 2,
          "%s of %d values: the library takes %ld%% of the time, and ran %ld of %d calls",
          shapes[call.collective].name, call.count, mock->library_percent, calls, WATCHED_CALLS);
}

TOPIC(faster_one_wins) {
    FOR_EACH_COLLECTIVE(collective) {
        for (int count = 5; count < 10000; count *= 1000) {
            Call call = {collective, MPI_COMM_WORLD, .count = count};
            make_calls(call, SETTLING_CALLS);
            check_winner(call);
        }
    }
}

TOPIC(change_in_mid_run) {
    static const Collective collectives[] = {ALLREDUCE, BCAST};
    for (int phase = 0; phase < 3 * COUNT_OF(collectives); phase++) {
        Call call = {collectives[phase / 3], MPI_COMM_WORLD, .count = 2};
        find_mock()->library_percent = phase % 3 == 1 ? FASTER : SLOWER;
        make_calls(call, SETTLING_CALLS + phase % 3 * 1000);
        check_winner(call);
    }
}

// No communicator lives long enough for a race. The halves and the world alternate.
TOPIC(remade_communicators) {
    int rank = comm_rank(MPI_COMM_WORLD);
    for (int turn = 0; turn <= 100; turn++) {
        MPI_Comm comms[] = {comm_split(MPI_COMM_WORLD, rank / 2, 0),
                            comm_split(MPI_COMM_WORLD, rank % 2, 0),
                            comm_shuffle(MPI_COMM_WORLD, 1)};
        for (int index = 0; index < COUNT_OF(comms); index++) {
            Call call = {ALLREDUCE, comms[index], .count = 3};
            if (comm_size(call.comm) > 1 && turn < 100)
                make_calls(call, 2);
            else if (comm_size(call.comm) > 1)
                check_winner(call);
            MPI_Comm_free(&comms[index]);
        }
    }
}

typedef struct {
    MPI_Comm comm;
    long library_percent;
} Lane;

static void *race_in_thread(void *argument) {
    const Lane *lane = argument;
    find_mock()->library_percent = lane->library_percent;
    Call call = {ALLREDUCE, lane->comm, .count = 7};
    make_calls(call, SETTLING_CALLS);
    check_winner(call);
    return NULL;
}

// Communicators with the same members race at the same time, with opposite results.
TOPIC(races_in_threads) {
    Lane lanes[] = {{.library_percent = FASTER}, {.library_percent = SLOWER}};
    pthread_t threads[COUNT_OF(lanes)];
    for (int index = 0; index < COUNT_OF(lanes); index++)
        MPI_Comm_dup(MPI_COMM_WORLD, &lanes[index].comm);
    for (int index = 0; index < COUNT_OF(lanes); index++)
        pthread_create(&threads[index], NULL, race_in_thread, &lanes[index]);
    for (int index = 0; index < COUNT_OF(lanes); index++)
        pthread_join(threads[index], NULL);
    for (int index = 0; index < COUNT_OF(lanes); index++)
        MPI_Comm_free(&lanes[index].comm);
}

// Legal, but Open MPI's own broadcasts and allgathers do not survive it.
TOPIC(types_of_other_sizes) {
    LayoutKind layout = comm_rank(MPI_COMM_WORLD) % 2 ? LAYOUT_CONTIGUOUS : LAYOUT_PLAIN;
    long before = find_mock()->library_calls;
    for (int turn = 0; turn < 100; turn++)
        call_check((Call){turn % 2 ? BCAST : ALLGATHERV, MPI_COMM_WORLD, .count = 50000,
                          .send_layout = layout, .receive_layout = layout});
    CHECK(find_mock()->library_calls == before, "the library was given such a call");
}

// The library wins the broadcasts of one size and the shim those of another, and then the receivers
// name the larger size for the smaller. TEST_LIBRARY_WINS is the size that the library wins.
TOPIC(larger_buffers_after_races) {
    enum { SHORT = 3, LONG = 300 };
    int rank = comm_rank(MPI_COMM_WORLD), words[LONG] = {0};
    for (int count = SHORT; count <= LONG; count *= LONG / SHORT) {
        Call call = {BCAST, MPI_COMM_WORLD, .count = count};
        find_mock()->library_percent =
            count == harness_setting("TEST_LIBRARY_WINS", LONG) ? FASTER : SLOWER;
        make_calls(call, SETTLING_CALLS);
        check_winner(call);
    }
    for (int turn = 0; turn < 6; turn++) {
        words[0] = rank ? -1 : turn;
        MPI_Bcast(words, turn % 2 || (rank && !turn) ? LONG : SHORT, MPI_INT, 0, MPI_COMM_WORLD);
        CHECK(words[0] == turn, "broadcast %d brought the data of %d", turn, words[0]);
    }
}
