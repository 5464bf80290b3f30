// A collective shares the process with the program's own messages: it must neither take them nor
// hold them up.
#include "tests/mpi/harness/call.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

TOPIC(wildcard_receive) {
    MPI_Comm comms[] = {MPI_COMM_WORLD, comm_shuffle(MPI_COMM_WORLD, 1), MPI_COMM_SELF};
    MPI_Request requests[COUNT_OF(comms)];
    int words[COUNT_OF(comms)], done;
    for (int index = 0; index < COUNT_OF(comms); index++)
        MPI_Irecv(&words[index], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[index],
                  &requests[index]);
    call_check_comm(comms[0]);
    call_check_comm(comms[1]);
    for (int index = 0; index < COUNT_OF(comms); index++) {
        MPI_Test(&requests[index], &done, MPI_STATUS_IGNORE);
        CHECK(!done, "a wildcard receive took a message that the program did not send");
        MPI_Send(&index, 1, MPI_INT, comm_rank(comms[index]), 0, comms[index]);
        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
        CHECK(words[index] == index, "a wildcard receive got %d", words[index]);
    }
    MPI_Comm_free(&comms[1]);
}

typedef enum { ISEND, BSEND, IRECV, IBARRIER, PASSIVE_PUT, PENDING_COUNT } Pending;

enum { WORDS = 100000 };
static int message[WORDS];

// Rank 0 starts something and goes into the collective.
static MPI_Request pending_start(Pending pending, MPI_Comm pair) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (pending == ISEND)
        MPI_Isend(message, WORDS, MPI_INT, 1, 0, pair, &request);
    else if (pending == BSEND)
        MPI_Bsend(message, WORDS, MPI_INT, 1, 0, pair);
    else if (pending == IRECV)
        MPI_Irecv(message, WORDS, MPI_INT, 1, 0, pair, &request);
    else if (pending == IBARRIER)
        MPI_Ibarrier(pair, &request);
    return request;
}

// Rank 1 comes to the collective only when that has finished.
static void pending_finish(Pending pending, MPI_Comm pair, MPI_Win window) {
    MPI_Request request;
    usleep(300);
    if (pending == IRECV) {
        MPI_Ssend(message, WORDS, MPI_INT, 0, 0, pair);
    } else if (pending == IBARRIER) {
        MPI_Ibarrier(pair, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (pending == PASSIVE_PUT) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Put(message, WORDS, MPI_INT, 0, 0, WORDS, MPI_INT, window);
        MPI_Win_unlock(0, window);
    } else {
        MPI_Recv(message, WORDS, MPI_INT, 0, 0, pair, MPI_STATUS_IGNORE);
    }
}

static void progress_check(Call call, Pending pending, MPI_Comm pair, MPI_Win window) {
    int rank = comm_rank(MPI_COMM_WORLD);
    MPI_Request request = rank == 0 ? pending_start(pending, pair) : MPI_REQUEST_NULL;
    if (rank == 1)
        pending_finish(pending, pair, window);
    call_check(call);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TOPIC(progress) {
    // Rank 0 may leave some collectives before its buffered message has gone.
    int room = 4 * (int)(sizeof message + MPI_BSEND_OVERHEAD);
    void *attached = malloc(room);
    int *exposed;
    MPI_Win window;
    MPI_Comm pair = comm_split(MPI_COMM_WORLD, comm_rank(MPI_COMM_WORLD) / 2, 0);
    MPI_Win_allocate(sizeof message, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
    MPI_Buffer_attach(attached, room);
    FOR_EACH_COLLECTIVE(collective) {
        for (Pending pending = ISEND; pending < PENDING_COUNT; pending++) {
            // Rank 0 waits for data, and then for room or for its buffer to be released.
            Call call = {collective, MPI_COMM_WORLD, shapes[collective].from_root, .count = 2};
            progress_check(call, pending, pair, window);
            call.root = !call.root;
            call.count = collective <= ALLREDUCE ? 100000 : 10000;
            progress_check(call, pending, pair, window);
        }
    }
    MPI_Buffer_detach(&attached, &room);
    free(attached);
    MPI_Win_free(&window);
    MPI_Comm_free(&pair);
}

// Meanwhile the library takes in, and keeps, whatever is sent to this rank.
static void dawdle(void) {
    int found;
    for (double end = MPI_Wtime() + 0.1; MPI_Wtime() < end; sched_yield())
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

// Whoever only sends can get thousands of calls ahead of a rank that is late.
static void run_ahead(Collective collective, int calls) {
    if (comm_rank(MPI_COMM_WORLD) == (shapes[collective].from_root ? 1 : 0))
        dawdle();
    for (int turn = 0; turn < calls; turn++)
        call_check((Call){collective, MPI_COMM_WORLD, .count = turn % 3 ? 500 : 2, .seed = turn});
}

TOPIC(run_ahead) {
    long before = resident_kilobytes();
    run_ahead(BCAST, 10000);
    run_ahead(REDUCE, 10000);
    check_growth(before, 8192);
    // Across nodes these may be the library's own, which sets no bound.
    run_ahead(SCATTER, 2000);
    run_ahead(GATHER, 2000);
}

// Where ranks share a core, waits that never yield cost a time slice each, and minutes in all.
TOPIC(crowded) {
    for (int turn = 0; turn < 10000; turn++)
        call_check(
            (Call){turn % 2 ? BARRIER : ALLREDUCE, MPI_COMM_WORLD, .count = 1, .seed = turn});
}

typedef enum { STRIDED_SEND, GET, NONBLOCKING, OWED_COUNT } Owed;

// Rank 1 tests something that needs rank 0's library, while rank 0 comes last to every call. A
// plain library takes about ten rounds.
static void late_rank_check(Owed owed, MPI_Win window) {
    static int spread[2 * WORDS];
    int rank = comm_rank(MPI_COMM_WORLD), rounds = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Datatype type;
    MPI_Type_vector(WORDS, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    if (owed == NONBLOCKING)
        MPI_Iallreduce(MPI_IN_PLACE, message, WORDS, MPI_INT, MPI_BOR, MPI_COMM_WORLD, &request);
    else if (owed == STRIDED_SEND && rank == 0)
        MPI_Isend(spread, 1, type, 1, 0, MPI_COMM_WORLD, &request);
    else if (owed == STRIDED_SEND && rank == 1)
        MPI_Irecv(spread, 1, type, 0, 0, MPI_COMM_WORLD, &request);
    else if (rank == 1)
        MPI_Rget(spread, 1, type, 0, 0, WORDS, MPI_INT, window, &request);
    for (int all_done = false; !all_done; rounds++) {
        int done = true;
        if (rank == 0)
            usleep(2000);
        else
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Allreduce(&done, &all_done, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
        CHECK(rounds < 100, "transfer %d never ends", owed);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

TOPIC(late_rank) {
    int *exposed;
    MPI_Win window;
    MPI_Win_allocate(sizeof message, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    for (Owed owed = 0; owed < OWED_COUNT; owed++)
        late_rank_check(owed, window);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

// Two ranks. MPI does not promise this, but libraries keep a pair's messages in one queue.
TOPIC(probe_after_barrier) {
    int rank = comm_rank(MPI_COMM_WORLD), found;
    for (int turn = 0; turn < 200; turn++) {
        if (rank == 0)
            MPI_Send(&turn, 1, MPI_INT, 1, turn, MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1) {
            MPI_Iprobe(0, turn, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
            CHECK(found, "message %d was sent before the barrier, but is not there", turn);
            MPI_Recv(&found, 1, MPI_INT, 0, turn, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}
