// Types, operations and communicators that are freed at awkward moments, or behind the shim's back.
#include "tests/mpi/harness/call.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

// The library's own function, as a binding gets it that opens the library by name.
static void *unintercepted(const char *name) {
    Dl_info library;
    CHECK(dladdr((void *)PMPI_Type_commit, &library), "the MPI library has no name");
    return dlsym(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
}

// Each type is used until the shim has reason to remember it, and the next gets its handle.
TOPIC(hidden_frees) {
    int (*type_free)(MPI_Datatype *) = (int (*)(MPI_Datatype *))unintercepted("PMPI_Type_free");
    int (*comm_free)(MPI_Comm *) = (int (*)(MPI_Comm *))unintercepted("PMPI_Comm_free");
    int rank = comm_rank(MPI_COMM_WORLD), words[16];
    for (int turn = 0; turn < 24; turn++) {
        int stride = 2 + turn % 3;
        MPI_Datatype type;
        MPI_Type_vector(4, 1, stride, MPI_INT, &type);
        MPI_Type_commit(&type);
        for (int use = 0; use < 1 + turn * 2; use++) {
            for (int index = 0; index < COUNT_OF(words); index++)
                words[index] = rank ? -1 : index;
            MPI_Bcast(words, 1, type, 0, MPI_COMM_WORLD);
            for (int index = 0; rank && index < COUNT_OF(words); index++)
                CHECK(words[index] == (index % stride || index / stride >= 4 ? -1 : index),
                      "word %d with stride %d is %d", index, stride, words[index]);
        }
        type_free(&type);
        MPI_Comm comm = comm_shuffle(MPI_COMM_WORLD, turn);
        call_check((Call){ALLGATHER, comm, .count = 2, .seed = turn});
        comm_free(&comm);
    }
}

enum { PIECES = 100 };

typedef struct {
    MPI_Datatype type;
    MPI_Op op;
    MPI_Comm comm;
} Handles;

static void add_even(void *in, void *inout, int *count, MPI_Datatype *type) {
    int size;
    MPI_Type_size(*type, &size);
    CHECK(size == PIECES * sizeof(int) && *count == 1, "the operation was given another type");
    for (int index = 0; index < 2 * PIECES; index += 2)
        ((int *)inout)[index] += ((int *)in)[index];
}

static void spoil(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)in, (void)inout, (void)count, (void)type;
    CHECK(false, "another operation ran");
}

// Frees the handles and makes others that may reuse them. Only then may the peers join the call.
static void *free_under_the_call(void *argument) {
    Handles *handles = argument;
    usleep(200000);
    MPI_Type_free(&handles->type);
    MPI_Op_free(&handles->op);
    MPI_Comm_free(&handles->comm);
    MPI_Type_contiguous(3, MPI_INT, &handles->type);
    MPI_Op_create(spoil, true, &handles->op);
    for (int peer = 1; peer < comm_size(MPI_COMM_WORLD); peer++)
        MPI_Send(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD);
    return NULL;
}

// Needs TEST_THREADS=1.
TOPIC(freed_in_use) {
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    int places[PIECES], words[2 * PIECES];
    for (int index = 0; index < 2 * PIECES; index++) {
        places[index / 2] = index / 2 * 2;
        words[index] = index;
    }
    Handles handles;
    MPI_Type_create_indexed_block(PIECES, 1, places, MPI_INT, &handles.type);
    MPI_Type_commit(&handles.type);
    MPI_Op_create(add_even, true, &handles.op);
    MPI_Comm_dup(MPI_COMM_WORLD, &handles.comm);
    Handles used = handles;
    pthread_t thread;
    if (rank == 0)
        CHECK(pthread_create(&thread, NULL, free_under_the_call, &handles) == 0, "no thread");
    else
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, words, 1, used.type, used.op, used.comm);
    for (int index = 0; index < 2 * PIECES; index++)
        CHECK(words[index] == index * (index % 2 ? 1 : size), "word %d is %d", index, words[index]);
    if (rank == 0)
        pthread_join(thread, NULL);
    else
        MPI_Comm_free(&handles.comm);
    MPI_Type_free(&handles.type);
    MPI_Op_free(&handles.op);
}

static void *broadcast_and_free(void *comm) {
    call_check((Call){BCAST, *(MPI_Comm *)comm, .count = 1});
    MPI_Comm_free(comm);
    return NULL;
}

// With all mailboxes in use, rank 0 frees one that its peers have yet to read, and they come to
// that only after it has set up another communicator. Needs TEST_THREADS=1.
TOPIC(unread_mailbox) {
    MPI_Comm live[140], first, second;
    for (int index = 0; index < COUNT_OF(live); index++) {
        MPI_Comm_dup(MPI_COMM_WORLD, index ? &live[index] : &first);
        for (int turn = 0; turn < 4; turn++)
            call_check((Call){ALLREDUCE, index ? live[index] : first, .count = 1});
    }
    bool is_early = comm_rank(MPI_COMM_WORLD) == 0;
    pthread_t thread;
    if (is_early) {
        CHECK(pthread_create(&thread, NULL, broadcast_and_free, &first) == 0, "no thread");
        usleep(100000);
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &second);
    call_check_comm(second);
    if (is_early)
        pthread_join(thread, NULL);
    else
        broadcast_and_free(&first);
    MPI_Comm_free(&second);
    for (int index = 1; index < COUNT_OF(live); index++)
        MPI_Comm_free(&live[index]);
}

static int farewells;

static int say_farewell(MPI_Comm comm, int key, void *value, void *extra) {
    (void)key, (void)value, (void)extra;
    call_check((Call){ALLREDUCE, comm, .count = 2});
    farewells++;
    return MPI_SUCCESS;
}

// A pending receive makes some libraries put the callback off until it has ended, on that rank
// only.
TOPIC(late_delete_callback) {
    int rank = comm_rank(MPI_COMM_WORLD), key, word = 0;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, say_farewell, &key, NULL);
    MPI_Comm comms[2];
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]);
    MPI_Comm_set_attr(comms[0], key, NULL);
    MPI_Comm_dup(comms[0], &comms[1]);
    for (int index = 0; index < COUNT_OF(comms); index++) {
        call_check((Call){ALLREDUCE, comms[index], .count = 1});
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank == 1)
            MPI_Irecv(&word, 1, MPI_INT, 0, 0, comms[index], &request);
        if (rank == 0)
            MPI_Send(&word, 1, MPI_INT, 1, 0, comms[index]);
        MPI_Comm_free(&comms[index]);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    CHECK(farewells == COUNT_OF(comms), "the callback ran %d times", farewells);
    MPI_Comm_free_keyval(&key);
}
