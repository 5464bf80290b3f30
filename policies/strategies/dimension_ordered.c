/*   o   o   o   o     Both ways along the root's first axis, from there along the
 *   ^   ^   ^   ^     second, and so on, the short way round the whole torus.
 *   o < R > o > o
 *   v   v   v   v     With a `radix`, messages jump along each axis as in a k-nomial tree: the
 *   o   o   o   o     paths are as short, and fewer nodes on them have to forward.
 */
#include "policies/grid.h"
#include "policies/strategy.h"

/* Clears the lowest digit of the distance along the last axis. */
static void route_jumping(const Course *course, Point *point) {
    const Torus *shape = course->shape;
    int axis = shape->axes - 1;
    while (point->at[axis] == course->root.at[axis])
        axis--;
    int offset = torus_offset(shape, axis, course->root.at[axis], point->at[axis]);
    int64_t place = course->radix;
    while (offset % place == 0)
        place *= course->radix;
    int extent = shape->extent[axis];
    point->at[axis] = (int)((point->at[axis] - offset % place + extent) % extent);
}

static void grow(const Task *task, Forest *forest) {
    Grid grid = grid_create(task->topology, true, -1);
    Course course = {.radix = task->parameters.radix[0]};
    grid_grow(&grid, task->root, course.radix ? route_jumping : route_outward, course,
              forest_add(forest));
    grid_free(&grid);
}

const Algorithm DIMENSION_ORDERED = {.grow = grow, .parameters = ONLY(PARAMETER_RADIX)};
