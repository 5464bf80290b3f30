/* A three-mode tensor of tiles, dealt out cyclically over a grid of processes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MODES = 3 };

typedef enum { AXIS_ROW, AXIS_COLUMN, AXES } Axis;

typedef struct {
    int rank, size;
    int extents[AXES];
    int tiles_per_mode, tile_items;
    bool keeps_communicators;
} Grid;

/* The mode whose tiles are dealt out along each axis of the grid. Along a REPLICATED axis, all
 * processes hold the same tiles. */
enum { REPLICATED = -1 };
typedef struct {
    int mode[AXES];
} Layout;

/* Some tiles, in any order. An address is a tile's position in the whole tensor. */
typedef struct {
    int count;
    int *addresses;
    double *items;
} Tiles;

int grid_coordinate(const Grid *grid, int rank, Axis axis);
int grid_tile_count(const Grid *grid);
bool layout_holds(const Grid *grid, Layout layout, int rank, int address);

/* An empty set, with room for the whole tensor. */
Tiles tiles_create(const Grid *grid);
void tiles_free(Tiles *tiles);
double *tiles_at(const Grid *grid, const Tiles *tiles, int index);

/* This rank's share of the tensor whose values follow from `version`. */
void tiles_generate(const Grid *grid, Tiles *tiles, Layout layout, int version);

/* Appends to `to` those of `from` that `rank` holds in `layout`, and returns their number. */
int tiles_select(const Grid *grid, Tiles *to, const Tiles *from, Layout layout, int rank);

/* Counts the tiles that are missing, repeated, misplaced or hold a wrong value. */
int tiles_count_faults(const Grid *grid, const Tiles *tiles, Layout layout, int version);

/* Zeroed memory; ends the job if there is none. */
void *allocate(size_t count, size_t size);
