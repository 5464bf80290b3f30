// Communicators with two groups, and with members from outside the world.
#include "tests/mpi/harness/call.h"

#include <stdio.h>
#include <stdlib.h>

// `root` is a rank of the sending group. Ranks that only stand by pass no buffer.
static void broadcast_check(MPI_Comm inter, bool sending, int root, int count, LayoutKind kind) {
    if (sending && comm_rank(inter) != root) {
        MPI_Bcast(NULL, 0, MPI_INT, MPI_PROC_NULL, inter);
        return;
    }
    Buffer buffer;
    uint32_t *values = malloc((count + 1) * sizeof *values);
    CHECK(values, "out of memory");
    for (int index = 0; index < count; index++)
        values[index] = mix(root + count, index);
    buffer_create(&buffer, layout_describe(kind, 4, count), &(Blocks){1, .lengths = {count}}, true);
    (sending ? buffer_fill : buffer_expect)(&buffer, 0, count, values);
    shape_invoke(BCAST, buffer.argument, buffer.argument, MPI_OP_NULL, sending ? MPI_ROOT : root,
                 inter);
    CHECK(buffer_compare(&buffer) < 0, "%d values from root %d differ at byte %ld", count, root,
          buffer_compare(&buffer));
    buffer_free(&buffer);
    free(values);
}

static void inter_check(MPI_Comm inter, bool is_first) {
    const int counts[] = {1, 0, 6, 1031, 40002};
    int rank = comm_rank(inter), remote_size, sum = 0;
    MPI_Comm_remote_size(inter, &remote_size);
    for (int turn = 0; turn < 6 * COUNT_OF(counts); turn++) {
        bool sending = is_first == (turn % 2 == 0);
        int root = turn / 2 % (sending ? comm_size(inter) : remote_size);
        broadcast_check(inter, sending, root, counts[turn % COUNT_OF(counts)],
                        turn % 3 ? LAYOUT_PLAIN : (turn + rank) % LAYOUT_COUNT);
    }
    MPI_Barrier(inter);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, inter);
    CHECK(sum == remote_size * (remote_size - 1) / 2, "the other group's ranks sum to %d", sum);
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, is_first, &merged);
    call_check_comm(merged);
    MPI_Comm_free(&merged);
}

TOPIC(intercommunicators) {
    MPI_Comm all = comm_shuffle(MPI_COMM_WORLD, 4);
    int rank = comm_rank(all);
    for (int first_size = 1; first_size < comm_size(all); first_size += 2) {
        bool is_first = rank < first_size;
        MPI_Comm group = comm_split(all, is_first, rank), inter, copy;
        MPI_Intercomm_create(group, 0, all, is_first ? first_size : 0, 3, &inter);
        inter_check(inter, is_first);
        MPI_Comm_dup(inter, &copy);
        MPI_Comm_free(&inter);
        inter_check(copy, is_first);
        MPI_Comm_free(&copy);
        MPI_Comm_free(&group);
    }
    MPI_Comm_free(&all);
}

// The children are this program and topic again, under the same preloaded libraries.
TOPIC(spawn) {
    MPI_Comm inter;
    MPI_Comm_get_parent(&inter);
    bool is_parent = inter == MPI_COMM_NULL;
    if (is_parent) {
        char preload[4096], *program = realpath("/proc/self/exe", NULL);
        const char *libraries = getenv("LD_PRELOAD");
        snprintf(preload, sizeof preload, "LD_PRELOAD=%s", libraries ? libraries : "");
        char *arguments[] = {"-u", "COLLSHIM_REPORT", preload, program, "spawn", NULL};
        MPI_Comm_spawn("env", arguments, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter,
                       MPI_ERRCODES_IGNORE);
        free(program);
    }
    inter_check(inter, is_parent);
    call_check_comm(MPI_COMM_WORLD);
    MPI_Comm_disconnect(&inter);
}
