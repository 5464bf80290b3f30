// Programs that break MPI's rules in ways that libraries let pass. Each must get the right values.
#include "tests/mpi/harness/call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int error_class(int code) {
    int class;
    MPI_Error_class(code, &class);
    return class;
}

// Only some ranks make a call with nothing to move, and the next call is right.
TOPIC(skipped_empty_calls) {
    MPI_Comm comm = MPI_COMM_WORLD;
    int rank = comm_rank(comm), size = comm_size(comm), word, words[MOST_RANKS];
    for (int turn = 0; turn < 40; turn++) {
        if (rank == turn % size) {
            MPI_Bcast(&word, 0, MPI_INT, 0, comm);
            MPI_Reduce(&word, words, 0, MPI_INT, MPI_SUM, 0, comm);
        }
        call_check((Call){turn % 2 ? BCAST : REDUCE, comm, .count = 1, .seed = turn});
    }
    for (int turn = 0; turn < 300; turn++) {
        int counts[MOST_RANKS], places[MOST_RANKS], root = turn / 100 % size;
        for (int peer = 0; peer < size; peer++) {
            counts[peer] = (int)(mix(turn, peer) % 2);
            places[peer] = peer;
            words[peer] = -1;
        }
        if (rank != root && !counts[rank])
            continue;
        word = 1000 * turn + rank;
        MPI_Gatherv(&word, counts[rank], MPI_INT, words, counts, places, MPI_INT, root, comm);
        for (int peer = 0; rank == root && peer < size; peer++)
            CHECK(words[peer]++ == (counts[peer] ? 1000 * turn + peer : -1), "gatherv %d is wrong",
                  turn);
        MPI_Scatterv(words, counts, places, MPI_INT, &word, counts[rank], MPI_INT, root, comm);
        CHECK(word == 1000 * turn + rank + counts[rank], "scatterv %d brought %d", turn, word);
    }
    call_check_comm(comm);
}

// The ranks that need not wait make all their calls before the others are told to start.
static void run_before_the_others(MPI_Comm comm, Collective collective, int calls) {
    int rank = comm_rank(comm), size = comm_size(comm);
    bool leads = (rank == 0) == shapes[collective].from_root;
    for (int peer = 0; !leads && peer < size; peer++)
        if ((peer == 0) != (rank == 0))
            MPI_Recv(NULL, 0, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
    for (int turn = 0; turn < calls; turn++)
        call_check((Call){collective, comm, .count = 2, .seed = turn});
    for (int peer = 0; leads && peer < size; peer++)
        if ((peer == 0) != (rank == 0))
            MPI_Send(NULL, 0, MPI_INT, peer, 0, comm);
}

static const Collective ROOTED[] = {BCAST, REDUCE, GATHER, SCATTER, GATHERV, SCATTERV};

TOPIC(eager_calls) {
    for (int index = 0; index < COUNT_OF(ROOTED); index++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        run_before_the_others(comm, ROOTED[index], index < 3 ? 700 : 10);
        call_check_comm(comm);
        MPI_Comm_free(&comm);
    }
}

// The shim does not see such a communicator being made.
TOPIC(eager_calls_after_idup) {
    for (int index = 0; index < COUNT_OF(ROOTED); index++) {
        MPI_Comm comm;
        MPI_Request request;
        MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        run_before_the_others(comm, ROOTED[index], 10);
        call_check_comm(comm);
        MPI_Comm_free(&comm);
    }
}

// The root sends TEST_SENT bytes, and the others name TEST_ROOM. MPICH calls that an error.
TOPIC(larger_buffers) {
    int rank = comm_rank(MPI_COMM_WORLD), sent = (int)harness_setting("TEST_SENT", 100000);
    int room = (int)harness_setting("TEST_ROOM", 100004);
    unsigned char *bytes = malloc(room);
    CHECK(bytes, "out of memory");
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    for (int turn = 0; turn < 3; turn++) {
        for (int index = 0; index < room; index++)
            bytes[index] = rank == 0 ? mix(turn, index) : 0;
        int code = MPI_Bcast(bytes, rank == 0 ? sent : room, MPI_BYTE, 0, comm);
#ifdef OPEN_MPI
        CHECK(code == MPI_SUCCESS, "a short broadcast returned %d", code);
#endif
        for (int index = 0; code == MPI_SUCCESS && index < sent; index++)
            CHECK(bytes[index] == (unsigned char)mix(turn, index), "byte %d is wrong", index);
        if (rank == 1)
            printf("class short %d\n", error_class(code));
    }
    call_check_comm(comm);
    MPI_Comm_free(&comm);
    free(bytes);
}

// The send buffer is the start of the receive buffer, where rank 0's block will go.
TOPIC(overlapping_allgather) {
    enum { COUNT = 30000 };
    static int words[COUNT * MOST_RANKS];
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    for (int count = 3; count <= COUNT; count *= 100) {
        for (int index = 0; index < count; index++)
            words[index] = rank * count + index;
        MPI_Allgather(rank ? words : MPI_IN_PLACE, count, MPI_INT, words, count, MPI_INT,
                      MPI_COMM_WORLD);
        for (int index = 0; index < count * size; index++)
            CHECK(words[index] == index, "word %d of %d is %d", index, count * size, words[index]);
    }
}

// Whether these are errors is up to the library, so the script compares the classes with its own.
TOPIC(doubtful_arguments) {
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    int rank = comm_rank(comm), size = comm_size(comm), words[2 * MOST_RANKS] = {0};
    int *own = words + 2L * rank;
    own[0] = own[1] = rank + 1;
    int gathered = MPI_Allgather(own, 2, MPI_INT, words, 2, MPI_INT, comm);
    for (int index = 0; gathered == MPI_SUCCESS && index < 2 * size; index++)
        CHECK(words[index] == index / 2 + 1, "an aliased allgather brought %d", words[index]);
    int word = 1, reduced = MPI_Allreduce(&word, &word, 1, MPI_INT, MPI_SUM, comm);
    CHECK(reduced != MPI_SUCCESS || word == size, "an aliased allreduce gave %d", word);
    // MPICH 4 itself dies of this one.
#if defined(MPICH) && MPICH_NUMVERSION < 50000000
    int untyped = MPI_SUCCESS;
#else
    int untyped = MPI_Bcast(&word, 0, rank ? MPI_DATATYPE_NULL : MPI_INT, 0, comm);
#endif
    call_check((Call){BCAST, comm, .count = 1});

    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    int mine[2] = {rank, -rank},
        uncommitted = MPI_Gather(mine, 2, MPI_INT, words, 1, pair, 0, comm);
    for (int peer = 0; rank == 0 && uncommitted == MPI_SUCCESS && peer < size; peer++)
        CHECK(words[2L * peer + 1] == -peer, "a gather into an uncommitted type went wrong");
    MPI_Type_free(&pair);
    if (rank < 2)
        printf("class rank %d: %d %d %d %d\n", rank, error_class(gathered), error_class(reduced),
               error_class(untyped), error_class(uncommitted));
}

// TEST_MISTAKE says how rank 1 differs. None of these can give a right answer.
TOPIC(disagreement) {
    enum { ROOT, COLLECTIVE, SKIPPED, RETRIED, LENGTH, PAIR_LENGTH };
    MPI_Comm comm = MPI_COMM_WORLD;
    long mistake = harness_setting("TEST_MISTAKE", ROOT);
    bool errs = comm_rank(comm) == 1;
    int words[4] = {0}, out[4];
    if (mistake == ROOT) {
        MPI_Bcast(words, 1, MPI_INT, !errs, comm);
    } else if (mistake == COLLECTIVE && errs) {
        MPI_Barrier(comm);
    } else if (mistake == COLLECTIVE || (mistake == SKIPPED && !errs)) {
        MPI_Allreduce(words, out, 1, MPI_INT, MPI_SUM, comm);
    } else if (mistake == RETRIED) {
        MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
        MPI_Bcast(words, errs ? -1 : 1, MPI_INT, 0, comm);
        MPI_Bcast(words, 1, MPI_INT, 0, comm);
    } else if (mistake == LENGTH) {
        MPI_Allreduce(words, out, errs ? 2 : 1, MPI_INT, MPI_SUM, comm);
    } else if (mistake == PAIR_LENGTH) {
        MPI_Gatherv(words, errs ? 2 : 1, MPI_INT, out, (int[]){1, 1}, (int[]){0, 1}, MPI_INT, 0,
                    comm);
    }
    MPI_Allgather(words, 1, MPI_INT, out, 1, MPI_INT, comm);
}
