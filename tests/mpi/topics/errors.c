// Wrong programs. Bad arguments are the library's to report, so here alone the script compares
// with a launch that has no shim.
#include "tests/mpi/harness/call.h"
#include "tests/mpi/harness/guard.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef enum {
    ROOT_HIGH,
    ROOT_NEGATIVE,
    COUNT_NEGATIVE,
    TYPE_NULL,
    TYPE_UNCOMMITTED,
    OP_NULL,
    OP_UNDEFINED_FOR_TYPE,
    OP_REPLACE,
    COMM_NULL,
    MISTAKE_COUNT
} Mistake;

static int handled, handled_code;
static MPI_Comm handled_comm;

static void count_error(MPI_Comm *comm, int *code, ...) {
    handled_code = *code;
    handled_comm = *comm;
    handled++;
}

static void handler_install(MPI_Comm comm) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
}

static int error_class(int code) {
    int class;
    MPI_Error_class(code, &class);
    return class;
}

static bool mistake_crashes_library(Mistake mistake, Collective collective) {
#ifdef OPEN_MPI
    return (mistake == COMM_NULL && collective == ALLGATHER) ||
           (mistake == TYPE_UNCOMMITTED && (collective == SCATTER || collective == SCATTERV));
#else
    return (mistake == COUNT_NEGATIVE || mistake == TYPE_NULL) && shapes[collective].folds;
#endif
}

static bool mistake_applies(Mistake mistake, Collective collective) {
    if (mistake <= ROOT_NEGATIVE)
        return shapes[collective].from_root || shapes[collective].to_root;
    if (mistake <= TYPE_UNCOMMITTED)
        return collective != BARRIER;
    return mistake == COMM_NULL || shapes[collective].folds;
}

// Every rank makes the same mistake, with buffers that nobody may touch.
static int mistake_make(Mistake mistake, Collective collective, MPI_Comm comm) {
    int counts[MOST_RANKS], displacements[MOST_RANKS];
    for (int peer = 0; peer < MOST_RANKS; peer++) {
        counts[peer] = mistake == COUNT_NEGATIVE ? -1 : 1;
        displacements[peer] = peer;
    }
    MPI_Datatype uncommitted;
    MPI_Type_vector(2, 1, 2, MPI_INT, &uncommitted);
    MPI_Datatype type = mistake == TYPE_NULL          ? MPI_DATATYPE_NULL
                        : mistake == TYPE_UNCOMMITTED ? uncommitted
                                                      : MPI_DOUBLE;
    MPI_Op op = mistake == OP_NULL                 ? MPI_OP_NULL
                : mistake == OP_UNDEFINED_FOR_TYPE ? MPI_BAND
                : mistake == OP_REPLACE            ? MPI_REPLACE
                                                   : MPI_SUM;
    int root = mistake == ROOT_HIGH ? comm_size(comm) : mistake == ROOT_NEGATIVE ? -77 : 0;
    MPI_Datatype types[MOST_RANKS];
    for (int peer = 0; peer < MOST_RANKS; peer++)
        types[peer] = type;
    Argument send = {guard_allocate(0), counts[0],     type, counts,
                     displacements,     displacements, types};
    Argument receive = send;
    receive.address = guard_allocate(0);
    int code = shape_invoke(collective, send, receive, op, root,
                            mistake == COMM_NULL ? MPI_COMM_NULL : comm);
    guard_free(send.address, 0);
    guard_free(receive.address, 0);
    MPI_Type_free(&uncommitted);
    return code;
}

static void mistakes_check(MPI_Comm comm, int handler_calls) {
    FOR_EACH_COLLECTIVE(collective) {
        for (Mistake mistake = ROOT_HIGH; mistake < MISTAKE_COUNT; mistake++) {
            if (!mistake_applies(mistake, collective) ||
                mistake_crashes_library(mistake, collective))
                continue;
            handled = 0;
            int code = mistake_make(mistake, collective, comm);
            // Once a handler has returned, MPICH 5 returns success.
            CHECK((code != MPI_SUCCESS || handled) && handled == handler_calls,
                  "mistake %d in %s returned %d and ran the handler %d times", mistake,
                  shapes[collective].name, code, handled);
            CHECK(!handled || mistake == COMM_NULL || handled_comm == comm,
                  "the handler was given another communicator");
            if (comm_rank(comm) == 0)
                printf("class %s %d %d\n", shapes[collective].name, mistake,
                       error_class(handled ? handled_code : code));
        }
        call_check((Call){collective, comm, .count = 3});
    }
}

TOPIC(bad_arguments) {
    MPI_Comm comms[] = {comm_shuffle(MPI_COMM_WORLD, 1), MPI_COMM_WORLD, MPI_COMM_SELF};
    for (int index = 0; index < COUNT_OF(comms); index++)
        MPI_Comm_set_errhandler(comms[index], MPI_ERRORS_RETURN);
    mistakes_check(comms[0], 0);
    // This handler comes after the shim has met the communicator.
    for (int index = 0; index < COUNT_OF(comms); index++)
        handler_install(comms[index]);
    mistakes_check(comms[0], 1);
    MPI_Comm_free(&comms[0]);
}

// The last rank, or a gather's root, has room for less than it is sent.
static void truncation_check(Collective collective, int sent, int room) {
    MPI_Comm comm = comm_shuffle(MPI_COMM_WORLD, 2);
    int size = comm_size(comm);
    bool is_short = comm_rank(comm) == (shapes[collective].to_root ? 0 : size - 1);
    call_check_each((Call){.comm = comm, .count = 1});
    handler_install(comm);
    int count = is_short ? room : sent;
    size_t send_bytes = (size_t)sent * size;
    size_t receive_bytes = (size_t)count * (shapes[collective].receives_many ? size : 1);
    // A gather's root keeps its own block in place, so that only its peers' are too long.
    bool in_place = is_short && shapes[collective].to_root;
    char *memory = memset(guard_allocate(send_bytes), 1, send_bytes);
    Argument send = {in_place ? MPI_IN_PLACE : memory, sent, .type = MPI_BYTE};
    Argument receive = {guard_allocate(receive_bytes), count, .type = MPI_BYTE};
    handled = 0;
    // The messages are then all waiting, and fail together.
    usleep(is_short ? 2000 : 0);
    int class = error_class(shape_invoke(collective, send, receive, MPI_OP_NULL, 0, comm));
    CHECK(!is_short || (class == MPI_ERR_TRUNCATE && handled == 1),
          "%s of %d bytes into %d gave class %d and ran the handler %d times",
          shapes[collective].name, sent, room, class, handled);
    MPI_Barrier(MPI_COMM_WORLD);
    guard_free(memory, send_bytes);
    guard_free(receive.address, receive_bytes);
    MPI_Comm_free(&comm);
}

TOPIC(truncation) {
    // MPICH 4.0 hands the error of any request to the world's handler.
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    const int lengths[][2] = {{16, 8}, {1000, 24}, {3000, 2000}, {300000, 299000}};
    FOR_EACH_COLLECTIVE(collective) {
        for (int index = 0; index < COUNT_OF(lengths); index++)
            if (collective == BCAST || collective == SCATTER || collective == GATHER)
                truncation_check(collective, lengths[index][0], lengths[index][1]);
    }
    call_check_comm(MPI_COMM_WORLD);
}

static Argument guarded_bytes(int count, int blocks) {
    return (Argument){guard_allocate((size_t)count * blocks), count, .type = MPI_BYTE};
}

// One rank passes a shorter length than the rest, in every pair of protocols. On one node everybody
// survives, that rank is told, and the next call is right.
TOPIC(unequal_lengths) {
    const int lengths[] = {8, 1000, 20000, 700000};
    int size = comm_size(MPI_COMM_WORLD);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    FOR_EACH_COLLECTIVE(collective) {
        Shape shape = shapes[collective];
        if (shape.varies || collective == BARRIER || collective >= SCAN)
            continue;
        for (int pair = 0; pair < COUNT_OF(lengths) * COUNT_OF(lengths); pair++) {
            int shorter = lengths[pair % COUNT_OF(lengths)],
                longer = lengths[pair / COUNT_OF(lengths)];
            if (shorter >= longer)
                continue;
            int count = comm_rank(MPI_COMM_WORLD) == 1 ? shorter : longer;
            int sent = shape.sends_many ? size : 1, received = shape.receives_many ? size : 1;
            Argument send = guarded_bytes(count, sent), receive = guarded_bytes(count, received);
            int code =
                shape_invoke(collective, send, receive, MPI_BOR, shape.to_root, MPI_COMM_WORLD);
            CHECK(count == longer || error_class(code) == MPI_ERR_TRUNCATE,
                  "%s of %d bytes among %d returned %d", shape.name, shorter, longer, code);
            guard_free(send.address, (size_t)count * sent);
            guard_free(receive.address, (size_t)count * received);
            call_check((Call){ALLREDUCE, MPI_COMM_WORLD, .count = 3});
        }
    }
}

// Only the root can see this mistake, and its peers are not held up by it.
TOPIC(bad_at_root) {
    int words[2] = {0};
    MPI_Comm comm = comm_shuffle(MPI_COMM_WORLD, 3);
    call_check_comm(comm);
    handler_install(comm);
    handled = 0;
    int code = MPI_Gather(words, 1, MPI_INT, words + 1, -1, MPI_INT, 0, comm);
    int class = error_class(handled ? handled_code : code);
    bool is_root = comm_rank(comm) == 0;
    CHECK(class == (is_root ? MPI_ERR_COUNT : MPI_SUCCESS) && handled == is_root,
          "class %d, and the handler ran %d times", class, handled);
    call_check_comm(comm);
    MPI_Comm_free(&comm);
}
