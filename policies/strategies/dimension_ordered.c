/*   o   o   o   o     Both ways along the root's first axis, from there along the
 *   ^   ^   ^   ^     second, and so on, the short way round the whole torus.
 *   o < R > o > o
 *   v   v   v   v
 *   o   o   o   o
 */
#include "policies/grid.h"
#include "policies/strategy.h"

static void grow(const Task *task, Forest *forest) {
    Grid grid = grid_create(task->topology, true, -1);
    grid_grow(&grid, task->root, route_outward, (Course){0}, forest_add(forest));
    grid_free(&grid);
}

const Algorithm DIMENSION_ORDERED = {.grow = grow};
