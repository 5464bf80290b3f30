// The program's attribute callbacks run when it expects them to, and may call collectives.
#include "tests/mpi/harness/call.h"

#include <stdio.h>

static int copies, deletions;

static int count_copy(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *keep) {
    (void)comm, (void)key, (void)extra;
    *(void **)copy = value;
    *keep = 1;
    copies++;
    return MPI_SUCCESS;
}

static int count_deletion(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)value, (void)extra;
    deletions++;
    return MPI_SUCCESS;
}

TOPIC(attribute_callbacks) {
    int key;
    MPI_Comm copy;
    MPI_Comm_create_keyval(count_copy, count_deletion, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    call_check_comm(MPI_COMM_WORLD);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    call_check_comm(copy);
    MPI_Comm_free(&copy);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    MPI_Comm_free_keyval(&key);
    CHECK(copies == 1 && deletions == 2, "%d copies and %d deletions, not 1 and 2", copies,
          deletions);
}

// Uses the dying communicator, or the world if the attribute has a value.
static int call_while_deleting(MPI_Comm comm, int key, void *value, void *extra) {
    (void)key, (void)extra;
    call_check_comm(value ? MPI_COMM_WORLD : comm);
    if (value && comm_rank(MPI_COMM_WORLD) == 0)
        puts(value);
    deletions++;
    return MPI_SUCCESS;
}

// Attributes go in an order that depends on when they were set: before the first collective, after
// it, or with no collective before the callback's own.
TOPIC(delete_callbacks) {
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_while_deleting, &key, NULL);
    for (int turn = 0; turn < 6; turn++) {
        MPI_Comm comm = comm_shuffle(MPI_COMM_WORLD, turn);
        if (turn % 3 == 0)
            call_check_comm(comm);
        MPI_Comm_set_attr(comm, key, NULL);
        if (turn % 3 == 1)
            call_check_comm(comm);
        int before = deletions;
        MPI_Comm_free(&comm);
        CHECK(deletions == before + 1, "the callback ran %d times", deletions - before);
    }
    MPI_Comm_set_attr(MPI_COMM_SELF, key, "collectives worked inside MPI_Finalize");
}

// Broadcasts one element of a type of `count` ints, and checks that no more and no fewer came.
static void broadcast_ints(MPI_Datatype type, int count) {
    int values[8];
    bool root = comm_rank(MPI_COMM_WORLD) == 0;
    for (int index = 0; index < 8; index++)
        values[index] = root ? index + 1 : 0;
    MPI_Bcast(values, 1, type, 0, MPI_COMM_WORLD);
    for (int index = 0; !root && index < 8; index++)
        CHECK(values[index] == (index < count ? index + 1 : 0), "int %d of %d is %d", index, count,
              values[index]);
}

static int use_while_deleting(MPI_Datatype type, int key, void *count, void *extra) {
    (void)key, (void)extra;
    broadcast_ints(type, *(int *)count);
    return MPI_SUCCESS;
}

// Each type gets the handle of the one before, which was last seen while it was being freed.
TOPIC(type_callbacks) {
    int key;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, use_while_deleting, &key, NULL);
    for (int count = 2; count <= 8; count++) {
        MPI_Datatype type;
        MPI_Type_contiguous(count, MPI_INT, &type);
        MPI_Type_commit(&type);
        broadcast_ints(type, count);
        MPI_Type_set_attr(type, key, &count);
        MPI_Type_free(&type);
    }
    MPI_Type_free_keyval(&key);
}
