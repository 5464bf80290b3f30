/* A cell is what one rule could cover: a collective, a communicator size and a range of sizes. */
#pragma once

#include "base/statistics.h"
#include "policies/menu.h"

enum { TRIAL_MAX_SAMPLES = 5 };

/* A strategy with its parameters, and its times at the middle of a cell. */
typedef struct {
    int strategy;
    Parameters parameters;
    double seconds[TRIAL_MAX_SAMPLES];
    int samples;
} Trial;

/* The sizes of a cell that are measured: both ends and the middle. */
enum { POINT_LOW, POINT_MIDDLE, POINT_HIGH, POINT_COUNT };

typedef struct {
    Collective collective;
    Form form;
    int comm_size;
    Interval bytes;
    double worth; /* the application's seconds in it, without waiting; 0 without a report */
    double cost;  /* seconds that one measurement adds to a launch */

    Choice incumbent; /* what auto runs at the middle point */

    /* What was tried. STRATEGY_AUTO and STRATEGY_NATIVE are also the places of those two. */
    Trial *trials;
    int trial_count;

    /* The trial that beats auto, or NULL; from which point to which; and by how much. */
    Trial *winner;
    int first_point, last_point;
    Comparison gain;
} Cell;

/* In order of collective, communicator size and bytes. */
typedef struct {
    Cell *list;
    int count;
} Cells;

/* A set of collectives in each form. */
typedef struct {
    unsigned in[FORM_COUNT];
} Calls;

/* Sizes from 0 up, in steps of a factor of 8, on the world. */
Cells cells_for_world(Calls calls, int ranks);

/* Gives the cell the sizes of a report's row. False if they are too large to measure. */
bool cell_set_bytes(Cell *cell, uint64_t max_bytes);

/* The order of Cells, for qsort. Cells that the same rule would cover are equal. */
int cell_order(const void *left, const void *right);

/* Appends a copy, with the trials of auto and native. */
void cells_add(Cells *cells, Cell cell);

/* Removes the cells for which `is_unwanted` holds, and returns how many those were. */
int cells_remove(Cells *cells, bool (*is_unwanted)(const Cell *cell, const void *data),
                 const void *data);
void cells_free(Cells *cells);

/* The cell before this one, if only its sizes differ; else NULL. */
const Cell *cell_below(const Cells *cells, const Cell *cell);

/* Whether a rule for this collective can choose by size. */
bool cell_is_sized(const Cell *cell);

uint64_t cell_point_bytes(const Cell *cell, int point);

/* All the data of one call at the middle point: the message, or every rank's block. */
uint64_t cell_whole_bytes(const Cell *cell);

Trial *cell_add_trial(Cell *cell, int strategy, Parameters parameters);

/* The median; INFINITY before any sample. */
double trial_seconds(const Trial *trial);
bool trial_equals(const Trial *trial, int strategy, const Parameters *parameters);
