// Nonblocking and persistent calls: many at once, beside other calls, and outlasting what they use.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the harness starts what is awaited here.
#include "tests/mpi/harness/call.h"

#include <pthread.h>
#include <unistd.h>

enum { MOST_PENDING = 1000, WAYS_TO_WAIT = 9 };

static void complete(int way, int count, MPI_Request *requests) {
    static _Thread_local int indices[MOST_PENDING];
    static _Thread_local MPI_Status statuses[MOST_PENDING];
    int done = false, index = 0;
    if (way == 0)
        MPI_Waitall(count, requests, statuses);
    while (way == 1 && !done)
        MPI_Testall(count, requests, &done, statuses);
    while (way == 2 && index != MPI_UNDEFINED)
        MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
    while (way == 3 && !(done && index == MPI_UNDEFINED))
        MPI_Testany(count, requests, &index, &done, MPI_STATUS_IGNORE);
    while (way == 4 && index != MPI_UNDEFINED)
        MPI_Waitsome(count, requests, &index, indices, statuses);
    while (way == 5 && index != MPI_UNDEFINED)
        MPI_Testsome(count, requests, &index, indices, statuses);
    for (index = count - 1; way >= 6 && index >= 0; index--) {
        for (done = false; way == 7 && !done;)
            MPI_Test(&requests[index], &done, MPI_STATUS_IGNORE);
        while (way == 8 && !done)
            MPI_Request_get_status(requests[index], &done, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
    }
}

// Each rank waits in a way of its own. Some blocking calls come in between.
static void run_pending(const MPI_Comm *comms, int count, int most_values, uint32_t *state) {
    static _Thread_local MPI_Request requests[MOST_PENDING];
    static _Thread_local Trial *trials[MOST_PENDING];
    for (int index = 0; index < count; index++) {
        Call call = call_draw(state, comms[draw(state, 2)], most_values);
        call.form =
            HAS_PERSISTENT && count < 100 && !draw(state, 4) ? FORM_PERSISTENT : FORM_NONBLOCKING;
        trials[index] = call_start(call, &requests[index]);
        if (count < 100 && !draw(state, 8))
            call_check(call_draw(state, comms[draw(state, 2)], most_values));
    }
    complete((draw(state, WAYS_TO_WAIT) + comm_rank(comms[0])) % WAYS_TO_WAIT, count, requests);
    for (int index = count - 1; index >= 0; index--)
        call_finish(trials[index]);
}

TOPIC(many_pending) {
    MPI_Comm comms[] = {MPI_COMM_WORLD, comm_shuffle(MPI_COMM_WORLD, 3)};
    uint32_t state = 7;
    run_pending(comms, MOST_PENDING, 40, &state);
    for (int turn = 0; turn < 2 * WAYS_TO_WAIT; turn++)
        run_pending(comms, 12, 30000, &state);
    MPI_Comm_free(&comms[1]);
}

static void *run_thread(void *comms) {
    uint32_t state = 11;
    for (int turn = 0; turn < 12; turn++)
        run_pending(comms, 6, 5000, &state);
    return NULL;
}

TOPIC(pending_in_threads) {
    MPI_Comm comms[3][2];
    pthread_t threads[COUNT_OF(comms)];
    for (int index = 0; index < 2 * COUNT_OF(comms); index++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[index / 2][index % 2]);
    for (int index = 0; index < COUNT_OF(comms); index++)
        pthread_create(&threads[index], NULL, run_thread, comms[index]);
    for (int index = 0; index < COUNT_OF(comms); index++)
        pthread_join(threads[index], NULL);
    for (int index = 0; index < 2 * COUNT_OF(comms); index++)
        MPI_Comm_free(&comms[index / 2][index % 2]);
}

typedef enum { IN_RECV, IN_PROBE, IN_NATIVE_COLLECTIVE, IN_OTHER_COLLECTIVE, BLOCKS } Block;

static void block_in(Block block, MPI_Comm other, bool is_blocked) {
    int rank = comm_rank(MPI_COMM_WORLD), word = 0;
    if (block == IN_NATIVE_COLLECTIVE) {
        char letter = 1; // MPI defines no sum of these, so the library gets the call
        MPI_Allreduce(MPI_IN_PLACE, &letter, 1, MPI_CHAR, MPI_SUM, other);
    } else if (block == IN_OTHER_COLLECTIVE) {
        MPI_Barrier(other);
    } else if (is_blocked) {
        if (block == IN_PROBE)
            MPI_Probe(1, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(&word, 1, MPI_INT, 1, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Send(&word, 1, MPI_INT, 0, 5, MPI_COMM_WORLD);
    }
}

// Rank 0 is held in another call until its peers have finished one that needs it.
TOPIC(blocked_elsewhere) {
    bool is_blocked = comm_rank(MPI_COMM_WORLD) == 0;
    MPI_Comm other = comm_shuffle(MPI_COMM_WORLD, 1);
    FOR_EACH_COLLECTIVE(collective) {
        for (Block block = 0; block < BLOCKS; block++) {
            MPI_Request request;
            Trial *trial = call_start((Call){collective, MPI_COMM_WORLD, (int)block % 2,
                                             .count = 150000, .form = FORM_NONBLOCKING},
                                      &request);
            if (!is_blocked)
                MPI_Wait(&request, MPI_STATUS_IGNORE);
            block_in(block, other, is_blocked);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            call_finish(trial);
        }
    }
    MPI_Comm_free(&other);
}

static void add_every_other(void *in, void *in_out, int *count, MPI_Datatype *type) {
    MPI_Aint lower, extent;
    MPI_Type_get_extent(*type, &lower, &extent);
    CHECK(extent == 2 * sizeof(int), "the operation got a type of extent %ld", (long)extent);
    for (long index = 0; index < 2L * *count; index += 2)
        ((int *)in_out)[index] += ((int *)in)[index];
}

// The last rank starts only after the others have freed everything, and reused the handles.
TOPIC(freed_while_pending) {
    enum { COUNT = 20000 };
    static int words[2 * COUNT], sums[2 * COUNT];
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    for (int turn = 0; turn < 6; turn++) {
        MPI_Comm comm;
        MPI_Datatype type, later;
        MPI_Op op;
        MPI_Request request;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &type);
        MPI_Type_commit(&type);
        MPI_Op_create(add_every_other, true, &op);
        for (int index = 0; index < 2 * COUNT; index++)
            words[index] = sums[index] = index + rank;
        for (int peer = 0; rank == size - 1 && peer < rank; peer++)
            MPI_Recv(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Iallreduce(words, sums, COUNT, type, op, comm, &request);
        MPI_Comm_free(&comm);
        MPI_Type_free(&type);
        MPI_Op_free(&op);
        MPI_Type_contiguous(5, MPI_INT, &later);
        if (rank < size - 1)
            MPI_Send(NULL, 0, MPI_INT, size - 1, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Type_free(&later);
        for (int index = 0; index < 2 * COUNT; index++)
            CHECK(sums[index] == (index % 2 ? index + rank : size * index + size * (size - 1) / 2),
                  "word %d is %d", index, sums[index]);
    }
}

// Only the last rank's argument is bad. The calls after that must still find each other.
TOPIC(refused_on_one_rank) {
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    bool errs = comm_rank(comm) == comm_size(comm) - 1;
    int word = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    int code = MPI_Ibcast(&word, errs ? -1 : 1, MPI_INT, 0, comm, &request);
    CHECK((code != MPI_SUCCESS) == errs, "the broadcast returned %d", code);
    if (!errs)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    call_check((Call){BARRIER, comm, .count = 0});
    call_check_comm(comm);
    MPI_Comm_free(&comm);
}

// The root starts more than its mailbox holds, and then waits for a reader that is very late.
TOPIC(root_far_ahead) {
    enum { CALLS = 300 };
    static MPI_Request requests[CALLS];
    static Trial *trials[CALLS];
    bool is_root = comm_rank(MPI_COMM_WORLD) == 0;
    if (!is_root)
        usleep(400000);
    for (int index = 0; index < CALLS; index++)
        trials[index] = call_start(
            (Call){BCAST, MPI_COMM_WORLD, .count = 1, .seed = index, .form = FORM_NONBLOCKING},
            &requests[index]);
    if (!is_root)
        complete(0, CALLS, requests);
    call_check((Call){BARRIER, MPI_COMM_WORLD, .count = 0});
    complete(0, CALLS, requests);
    for (int index = 0; index < CALLS; index++)
        call_finish(trials[index]);
}

// Neighbouring ranks start the same requests in opposite orders, again and again.
TOPIC(restarts) {
    enum { REQUESTS = 5, COUNT = 9000 };
    static int words[REQUESTS][COUNT];
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    MPI_Request requests[REQUESTS];
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int which = 0; which < REQUESTS; which++)
        CHECK(CALL_PERSISTENT(Allreduce, MPI_IN_PLACE, words[which], COUNT >> 3 * which, MPI_INT,
                              MPI_SUM, comm, MPI_INFO_NULL, &requests[which]) == MPI_SUCCESS,
              "no persistent request");
    for (int turn = 0; turn < 20; turn++) {
        for (int index = 0; index < REQUESTS * COUNT; index++)
            words[index / COUNT][index % COUNT] = index * turn + rank;
        if (rank % 2)
            MPI_Startall(REQUESTS, requests);
        for (int which = REQUESTS - 1; rank % 2 == 0 && which >= 0; which--)
            MPI_Start(&requests[which]);
        complete(turn % WAYS_TO_WAIT, REQUESTS, requests);
        for (int which = 0; which < REQUESTS; which++)
            for (int index = 0; index < COUNT >> 3 * which; index++)
                CHECK(words[which][index] ==
                          (which * COUNT + index) * turn * size + size * (size - 1) / 2,
                      "request %d is wrong in turn %d", which, turn);
    }
    for (int which = 0; which < REQUESTS; which++)
        MPI_Request_free(&requests[which]);
    MPI_Comm_free(&comm);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
