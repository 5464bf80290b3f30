#include "examples/redistribute/moves.h"

#include <mpi.h>
#include <stdlib.h>

enum { TAG_ITEMS, TAG_ADDRESSES, TAG_INTERCOMM };

static void release(const Grid *grid, MPI_Comm *comm) {
    if (!grid->keeps_communicators)
        MPI_Comm_free(comm);
}

static int count_between(const Grid *grid, const Move *move, int sender, int receiver) {
    int count = 0;
    for (int address = 0; address < grid_tile_count(grid); address++)
        count += layout_holds(grid, move->from_layout, sender, address) &&
                 layout_holds(grid, move->to_layout, receiver, address);
    return count;
}

void move_permute(const Grid *grid, const Move *move) {
    Tiles *to = move->to, *outgoing = move->outgoing;
    MPI_Request *requests = allocate(grid->size, 4 * sizeof(MPI_Request)), *next = requests;
    to->count = outgoing->count = 0;
    for (int peer = 0; peer < grid->size; peer++) {
        int count = count_between(grid, move, peer, grid->rank);
        MPI_Irecv(tiles_at(grid, to, to->count), count * grid->tile_items, MPI_DOUBLE, peer,
                  TAG_ITEMS, MPI_COMM_WORLD, next++);
        MPI_Irecv(to->addresses + to->count, count, MPI_INT, peer, TAG_ADDRESSES, MPI_COMM_WORLD,
                  next++);
        to->count += count;
        int first = outgoing->count;
        count = tiles_select(grid, outgoing, move->from, move->to_layout, peer);
        MPI_Isend(tiles_at(grid, outgoing, first), count * grid->tile_items, MPI_DOUBLE, peer,
                  TAG_ITEMS, MPI_COMM_WORLD, next++);
        MPI_Isend(outgoing->addresses + first, count, MPI_INT, peer, TAG_ADDRESSES, MPI_COMM_WORLD,
                  next++);
    }
    while (next > requests)
        MPI_Wait(--next, MPI_STATUS_IGNORE);
    free(requests);
}

/* Broadcasts the last `count` of `tiles`. */
static void broadcast_tiles(const Grid *grid, Tiles *tiles, int count, int root, MPI_Comm comm) {
    int first = tiles->count - count;
    MPI_Bcast(tiles_at(grid, tiles, first), count * grid->tile_items, MPI_DOUBLE, root, comm);
    MPI_Bcast(tiles->addresses + first, count, MPI_INT, root, comm);
}

static void send_to_row(const Grid *grid, const Move *move, int leader, MPI_Comm alone) {
    move->outgoing->count = 0;
    int count = tiles_select(grid, move->outgoing, move->from, move->to_layout, leader);
    if (count == 0)
        return;
    MPI_Comm bridge;
    MPI_Intercomm_create(alone, 0, MPI_COMM_WORLD, leader, TAG_INTERCOMM, &bridge);
    broadcast_tiles(grid, move->outgoing, count, MPI_ROOT, bridge);
    release(grid, &bridge);
}

static void receive_as_row(const Grid *grid, const Move *move, int sender, MPI_Comm row) {
    int count = count_between(grid, move, sender, grid->rank);
    if (count == 0)
        return;
    if (sender == grid->rank)
        tiles_select(grid, move->to, move->from, move->to_layout, sender);
    else
        move->to->count += count;
    if (grid_coordinate(grid, sender, AXIS_ROW) == grid_coordinate(grid, grid->rank, AXIS_ROW)) {
        broadcast_tiles(grid, move->to, count, grid_coordinate(grid, sender, AXIS_COLUMN), row);
        return;
    }
    MPI_Comm bridge;
    MPI_Intercomm_create(row, 0, MPI_COMM_WORLD, sender, TAG_INTERCOMM, &bridge);
    broadcast_tiles(grid, move->to, count, 0, bridge);
    release(grid, &bridge);
}

/* All ranks take the pairs of sender and row in one order, which rules out a deadlock. */
void move_replicate(const Grid *grid, const Move *move) {
    int own_row = grid_coordinate(grid, grid->rank, AXIS_ROW);
    MPI_Comm alone, row;
    MPI_Comm_split(MPI_COMM_WORLD, grid->rank, 0, &alone);
    MPI_Comm_split(MPI_COMM_WORLD, own_row, grid->rank, &row);
    move->to->count = 0;
    for (int sender = 0; sender < grid->size; sender++) {
        for (int target = 0; target < grid->extents[AXIS_ROW]; target++) {
            if (target == own_row)
                receive_as_row(grid, move, sender, row);
            else if (sender == grid->rank)
                send_to_row(grid, move, target * grid->extents[AXIS_COLUMN], alone);
        }
    }
    release(grid, &alone);
    release(grid, &row);
}

static MPI_Comm column_create(const Grid *grid) {
    int range[1][3] = {{grid_coordinate(grid, grid->rank, AXIS_COLUMN), grid->size - 1,
                        grid->extents[AXIS_COLUMN]}};
    MPI_Group world, members;
    MPI_Comm column;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, range, &members);
    MPI_Comm_create(MPI_COMM_WORLD, members, &column);
    MPI_Group_free(&members);
    MPI_Group_free(&world);
    return column;
}

void move_gather(const Grid *grid, const Move *move) {
    const Tiles *from = move->from;
    Tiles *to = move->to;
    int rows = grid->extents[AXIS_ROW];
    int *counts = allocate(rows, sizeof(int)), *offsets = allocate(rows, sizeof(int));
    MPI_Comm column = column_create(grid);
    MPI_Allgather(&from->count, 1, MPI_INT, counts, 1, MPI_INT, column);
    to->count = 0;
    for (int row = 0; row < rows; row++) {
        offsets[row] = to->count;
        to->count += counts[row];
    }
    MPI_Datatype tile;
    MPI_Type_contiguous(grid->tile_items, MPI_DOUBLE, &tile);
    MPI_Type_commit(&tile);
    MPI_Allgatherv(from->items, from->count, tile, to->items, counts, offsets, tile, column);
    MPI_Allgatherv(from->addresses, from->count, MPI_INT, to->addresses, counts, offsets, MPI_INT,
                   column);
    MPI_Type_free(&tile);
    release(grid, &column);
    free(counts);
    free(offsets);
}
