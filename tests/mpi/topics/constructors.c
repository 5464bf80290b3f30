// A communicator works however it was made.
#include "tests/mpi/harness/call.h"

static void check_and_free(MPI_Comm *comm) {
    if (*comm == MPI_COMM_NULL)
        return;
    call_check_comm(*comm);
    MPI_Comm_free(comm);
}

// Each rank starts the copy only once the rank before it has returned from doing so.
static void check_idup(void) {
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    MPI_Comm comm;
    MPI_Request request;
    MPI_Recv(NULL, 0, MPI_INT, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
    MPI_Send(NULL, 0, MPI_INT, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    call_check((Call){ALLREDUCE, MPI_COMM_WORLD, .count = 5});
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_and_free(&comm);
}

static void check_groups(void) {
    MPI_Group world, others;
    MPI_Comm comm;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_excl(world, 1, (int[]){0}, &others);
    MPI_Comm_create(MPI_COMM_WORLD, others, &comm);
    check_and_free(&comm);
    if (comm_rank(MPI_COMM_WORLD) != 0) {
        MPI_Comm_create_group(MPI_COMM_WORLD, others, 7, &comm);
        check_and_free(&comm);
    }
    MPI_Group_free(&others);
    MPI_Group_free(&world);
}

static void check_grids(void) {
    int extents[2] = {0, 0};
    MPI_Comm grid, line;
    MPI_Dims_create(comm_size(MPI_COMM_WORLD), 2, extents);
    MPI_Cart_create(MPI_COMM_WORLD, 2, extents, (int[]){1, 0}, 1, &grid);
    for (int axis = 0; axis < 2; axis++) {
        int kind;
        MPI_Cart_sub(grid, (int[]){axis == 0, axis == 1}, &line);
        MPI_Topo_test(line, &kind);
        CHECK(kind == MPI_CART && comm_size(line) == extents[axis], "not a line of the grid");
        check_and_free(&line);
    }
    check_and_free(&grid);
}

TOPIC(constructors) {
    MPI_Comm comm;
    check_idup();
    check_groups();
    check_grids();
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    CHECK(comm_size(comm) == comm_size(MPI_COMM_WORLD), "pretend nodes showed through");
    check_and_free(&comm);
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &comm);
    check_and_free(&comm);
    comm = comm_split(MPI_COMM_WORLD, comm_rank(MPI_COMM_WORLD) == 1 ? MPI_UNDEFINED : 0, 0);
    check_and_free(&comm);
    call_check_comm(MPI_COMM_SELF);
}

// Communicators with the same members are still separate: a root that need not wait may be calls
// ahead on one while its peers are on the other.
TOPIC(twins) {
    MPI_Comm twins[2];
    for (int index = 0; index < 2; index++)
        MPI_Comm_dup(MPI_COMM_WORLD, &twins[index]);
    for (int turn = 0; turn < 300; turn++)
        call_check((Call){turn % 5 ? BCAST : REDUCE, twins[mix(turn, 0) % 2],
                          turn / 50 % comm_size(MPI_COMM_WORLD), .count = 4, .seed = turn});
    for (int index = 0; index < 2; index++)
        check_and_free(&twins[index]);
}
