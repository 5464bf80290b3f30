#include "examples/redistribute/tensor.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("redistribute: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
        exit(2);
    }
    return memory;
}

int grid_coordinate(const Grid *grid, int rank, Axis axis) {
    int columns = grid->extents[AXIS_COLUMN];
    return axis == AXIS_ROW ? rank / columns : rank % columns;
}

int grid_tile_count(const Grid *grid) {
    return grid->tiles_per_mode * grid->tiles_per_mode * grid->tiles_per_mode;
}

bool layout_holds(const Grid *grid, Layout layout, int rank, int address) {
    int side = grid->tiles_per_mode;
    int index[MODES] = {address % side, address / side % side, address / side / side};
    for (Axis axis = 0; axis < AXES; axis++)
        if (layout.mode[axis] != REPLICATED &&
            index[layout.mode[axis]] % grid->extents[axis] != grid_coordinate(grid, rank, axis))
            return false;
    return true;
}

Tiles tiles_create(const Grid *grid) {
    size_t room = grid_tile_count(grid);
    return (Tiles){.addresses = allocate(room, sizeof(int)),
                   .items = allocate(room * grid->tile_items, sizeof(double))};
}

void tiles_free(Tiles *tiles) {
    free(tiles->addresses);
    free(tiles->items);
}

double *tiles_at(const Grid *grid, const Tiles *tiles, int index) {
    return tiles->items + (size_t)index * grid->tile_items;
}

static double item_value(const Grid *grid, int version, int address, int item) {
    return ((double)version * grid_tile_count(grid) + address) * grid->tile_items + item;
}

void tiles_generate(const Grid *grid, Tiles *tiles, Layout layout, int version) {
    tiles->count = 0;
    for (int address = 0; address < grid_tile_count(grid); address++) {
        if (!layout_holds(grid, layout, grid->rank, address))
            continue;
        double *items = tiles_at(grid, tiles, tiles->count);
        for (int item = 0; item < grid->tile_items; item++)
            items[item] = item_value(grid, version, address, item);
        tiles->addresses[tiles->count++] = address;
    }
}

int tiles_select(const Grid *grid, Tiles *to, const Tiles *from, Layout layout, int rank) {
    int first = to->count;
    for (int i = 0; i < from->count; i++) {
        if (!layout_holds(grid, layout, rank, from->addresses[i]))
            continue;
        memcpy(tiles_at(grid, to, to->count), tiles_at(grid, from, i),
               grid->tile_items * sizeof(double));
        to->addresses[to->count++] = from->addresses[i];
    }
    return to->count - first;
}

int tiles_count_faults(const Grid *grid, const Tiles *tiles, Layout layout, int version) {
    int total = grid_tile_count(grid), faults = 0;
    int *copies = allocate(total, sizeof *copies);
    for (int i = 0; i < tiles->count; i++) {
        int address = tiles->addresses[i];
        const double *items = tiles_at(grid, tiles, i);
        bool is_right = address >= 0 && address < total;
        for (int item = 0; is_right && item < grid->tile_items; item++)
            is_right = items[item] == item_value(grid, version, address, item);
        if (is_right)
            copies[address]++;
        else
            faults++;
    }
    for (int address = 0; address < total; address++)
        faults += copies[address] != layout_holds(grid, layout, grid->rank, address);
    free(copies);
    return faults;
}
