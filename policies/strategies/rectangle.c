/*   o < o   o < o     One lane of a 4x3 torus, of four that share no directed link. It runs along
 *       ^   ^   ^     its own axis first, then along the others; the nodes level with the root
 *   R > o > o > o     come last, from across the seam.
 *
 * Allgather and allreduce on a full box use rings instead: each lane takes the axes in another
 * order or direction, so that at any time every link serves one lane.
 */
#include "policies/entry.h"
#include "policies/grid.h"
#include "policies/strategy.h"

#include "base/memory.h"

/* The last axis, counted cyclically from the lane's own, on which the point is not level with the
 * root. */
static int last_axis_off_root(const Course *course, const Point *point, bool rings_only) {
    const Torus *shape = course->shape;
    for (int i = shape->axes - 1; i > 0; i--) {
        int axis = course->axis + i - (course->axis + i >= shape->axes ? shape->axes : 0);
        if (point->at[axis] != course->root.at[axis] && (shape->wrap[axis] || !rings_only))
            return axis;
    }
    return course->axis;
}

static void step_toward_root(const Course *course, Point *point, int axis) {
    point->at[axis] += point->at[axis] > course->root.at[axis] ? -1 : 1;
}

/* Two lanes for each axis that wraps. Each crosses the other axes in a column of its own, which
 * stands on the root's neighbour, and repeats its tree in every layer. */
static void route_round(const Course *course, Point *point) {
    const Torus *shape = course->shape;
    bool level = point->at[course->axis] == course->root.at[course->axis];
    int axis = level ? course->axis : last_axis_off_root(course, point, true);
    Point back = *point;
    torus_step(shape, &back, axis, -course->direction);
    if (axis == course->axis && back.at[axis] == course->root.at[axis]) {
        for (int other = shape->axes - 1; other >= 0; other--) {
            if (other != axis && point->at[other] != course->root.at[other]) {
                step_toward_root(course, point, other);
                return;
            }
        }
    }
    *point = back;
}

/* One lane for each axis of a mesh. All links used lead away from the root, but for those into the
 * layer that is level with it on the lane's axis. */
static void route_mesh(const Course *course, Point *point) {
    int *own = &point->at[course->axis];
    if (*own == course->root.at[course->axis])
        *own += *own + 1 < course->shape->extent[course->axis] ? 1 : -1;
    else
        step_toward_root(course, point, last_axis_off_root(course, point, false));
}

/* Lists a lane for each long axis, or with `both` two for each axis that `only_rings` allows. */
static int list_courses(const Task *task, const Torus *shape, bool both, bool only_rings,
                        Course *courses) {
    int count = 0;
    for (int direction = 1; direction >= (both ? -1 : 1); direction -= 2)
        for (int axis = 0; axis < shape->axes; axis++)
            if (shape->extent[axis] > 1 && (shape->wrap[axis] || !only_rings))
                courses[count++] = (Course){.axis = axis, .direction = direction};
    return task->parameters.lanes ? LESSER(count, task->parameters.lanes) : count;
}

static int count_axes(const Torus *shape, bool rings) {
    int count = 0;
    for (int axis = 0; axis < shape->axes; axis++)
        count += rings ? shape->wrap[axis] : shape->extent[axis] > 1;
    return count;
}

/* A root away from a compact group hands over to a corner of it. */
static void grow_one_lane(const Task *task, Grid *grid, Tree *tree) {
    const Topology *topology = task->topology;
    const Node *root = &topology->node[task->root];
    if (grid->full || topology->nodes < 3 || !entry_is_outside(topology, root, task->root)) {
        grid_grow(grid, task->root, route_outward, (Course){0}, tree);
        return;
    }
    Grid group = grid_create(topology, false, task->root);
    int corner = entry_node(topology, root, true, task->root);
    tree_link(tree, task->root, corner);
    grid_grow(&group, corner, route_outward, (Course){0}, tree);
    grid_free(&group);
}

static void grow(const Task *task, Forest *forest) {
    Grid grid = grid_create(task->topology, false, -1);
    bool round = 2 * count_axes(&grid.shape, true) >= count_axes(&grid.shape, false);
    Course courses[PLAN_MAX_LANES];
    int lanes = list_courses(task, &grid.shape, round, round, courses);
    if (lanes <= 1)
        grow_one_lane(task, &grid, forest_add(forest));
    for (int lane = 0; lanes > 1 && lane < lanes; lane++)
        grid_grow(&grid, task->root, round ? route_round : route_mesh, courses[lane],
                  forest_add(forest));
    grid_free(&grid);
}

/* A lane numbers its blocks with its own axis fastest, so that a line or plane is one range. */
static int block_of(const Torus *shape, const Course *course, const Point *point) {
    int block = 0;
    for (int i = shape->axes - 1; i >= 0; i--) {
        int axis = (course->axis + i) % shape->axes;
        block = block * shape->extent[axis] + point->at[axis];
    }
    return block;
}

static void add_rings(const Grid *grid, const Course *course, int rank, bool fold, Lane *lane) {
    const Torus *shape = &grid->shape;
    Ring rings[TORUS_MAX_AXES];
    int block = block_of(shape, course, &grid->point[rank]);
    for (int i = 0, width = 1; i < shape->axes; width *= rings[i++].count) {
        int axis = (course->axis + i) % shape->axes, count = shape->extent[axis];
        Point previous = grid->point[rank], next = previous;
        torus_step(shape, &previous, axis, -course->direction);
        torus_step(shape, &next, axis, course->direction);
        rings[i] = (Ring){.previous = grid_node(grid, &previous),
                          .next = grid_node(grid, &next),
                          .own = grid->point[rank].at[axis],
                          .count = count,
                          .direction = course->direction,
                          .first = block - block % (width * count),
                          .width = width};
    }
    for (int i = shape->axes - 1; fold && i >= 0; i--)
        lane_add_ring(lane, &rings[i], true);
    for (int i = 0; i < shape->axes; i++)
        lane_add_ring(lane, &rings[i], false);
    if (fold)
        return;
    lane->order = allocate(grid->nodes, sizeof(int));
    for (int node = 0; node < grid->nodes; node++)
        lane->order[block_of(shape, course, &grid->point[node])] = node;
}

/* Holes break the rings. Nodes are numbered line by line, so groups of them are still close. */
static bool gather_around_holes(const Task *task, int rank, Plan *plan) {
    extern const Algorithm RADIX_K;
    Task swap = *task;
    swap.parameters.radix[0] = 8;
    return RADIX_K.exchange(&swap, rank, plan);
}

static bool exchange(const Task *task, int rank, Plan *plan) {
    bool fold = task->collective == ALLREDUCE;
    Grid grid = grid_create(task->topology, false, -1);
    bool served = grid.full && (!fold || task->parameters.lanes != 1);
    if (served) {
        Course courses[PLAN_MAX_LANES] = {{.direction = 1}};
        int lanes = list_courses(task, &grid.shape, count_axes(&grid.shape, true), false, courses);
        plan->lanes = GREATER(lanes, 1);
        plan->blocks = grid.nodes;
        for (int lane = 0; lane < plan->lanes; lane++)
            add_rings(&grid, &courses[lane], rank, fold, &plan->lane[lane]);
    }
    grid_free(&grid);
    return served || (!fold && gather_around_holes(task, rank, plan));
}

const Algorithm RECTANGLE = {.grow = grow,
                             .exchange = exchange,
                             .exchanges = ONLY(ALLREDUCE) | ALLGATHERS,
                             .parameters = ONLY(PARAMETER_LANES),
                             .from_corner = true};
