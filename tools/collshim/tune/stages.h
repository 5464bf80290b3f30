/* The stages of tuning, in order. Each must end by its share of the time budget.
 *
 *   pilot    what does auto take, and so which cells can we afford?
 *   search   which trial looks best in each cell?
 *   confirm  does it beat auto in fresh, paired launches, across the cell and at both paces?
 *
 * The best of many noisy trials always looks better than it is, so no time from the search counts
 * as evidence. */
#pragma once

#include "tools/collshim/tune/bench.h"

#define PILOT_SHARE 0.2
#define EXPLORE_SHARE 0.42
#define SEARCH_SHARE 0.54
#define CONFIRM_SHARE 0.88
#define OVERRUN_SHARE 0.1 /* how far past its stage a launch may run before it is stopped */

/* A smaller gain is not worth a rule. */
#define LEAST_GAIN 1.05

/* How many cells are worth starting with: a launch could hold no more, however fast they are. */
int pilot_capacity(const Bench *bench);

/* Removes the cells that would cost too much, and returns how many. */
int pilot_run(Bench *bench, Cells *cells);

/* Sets `winner` in the cells where a trial looks better than auto. False if time ran out
 * before every strategy was tried. */
bool search_run(Bench *bench, Cells *cells);

/* Clears every winner that does not hold up, and fills in the gain of the others. False if there
 * was too little time to judge them. */
bool confirm_run(Bench *bench, Cells *cells);
