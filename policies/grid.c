#include "policies/grid.h"

#include "base/memory.h"

#include <stdlib.h>

static Box box_of_nodes(const Torus *torus, Point *points, int nodes, int absent) {
    if (absent < 0)
        return box_around(torus, points, nodes);
    Point kept = points[absent];
    points[absent] = points[(absent + 1) % nodes];
    Box box = box_around(torus, points, nodes);
    points[absent] = kept;
    return box;
}

Grid grid_create(const Topology *topology, bool whole, int absent) {
    int nodes = topology->nodes;
    Grid grid = {.nodes = nodes, .point = allocate(nodes, sizeof(Point)), .absent = absent};
    Torus torus = topology->torus.axes ? topology->torus : (Torus){.axes = 1, .extent = {nodes}};
    for (int node = 0; node < nodes; node++)
        grid.point[node] = topology->torus.axes ? topology->node[node].point : (Point){{node}};

    Box box = whole ? (Box){.shape = torus} : box_of_nodes(&torus, grid.point, nodes, absent);
    grid.shape = box.shape;
    grid.owner = allocate(torus_volume(&box.shape), sizeof(int));
    int filled = 0;
    for (int node = 0; node < nodes; node++) {
        Point point = grid.point[node];
        if (node == absent || !box_locate(&box, &torus, &point, &grid.point[node]))
            continue;
        int *owner = &grid.owner[torus_index(&box.shape, &grid.point[node])];
        filled += *owner == 0;
        *owner = node + 1;
    }
    grid.full = filled == torus_volume(&box.shape) && filled == nodes - (absent >= 0);
    return grid;
}

void grid_free(Grid *grid) {
    free(grid->point);
    free(grid->owner);
}

int grid_node(const Grid *grid, const Point *point) {
    return grid->owner[torus_index(&grid->shape, point)] - 1;
}

void route_outward(const Course *course, Point *point) {
    int axis = course->shape->axes - 1;
    while (point->at[axis] == course->root.at[axis])
        axis--;
    int offset = torus_offset(course->shape, axis, course->root.at[axis], point->at[axis]);
    torus_step(course->shape, point, axis, offset > 0 ? -1 : 1);
}

void grid_grow(Grid *grid, int root, Route *route, Course course, Tree *tree) {
    course.shape = &grid->shape;
    course.root = grid->point[root];
    grid->owner[torus_index(&grid->shape, &course.root)] = root + 1;
    for (int node = 0; node < grid->nodes; node++) {
        if (node == root || node == grid->absent)
            continue;
        /* Nodes that share a cell hang from its owner. */
        Point point = grid->point[node];
        int parent = grid_node(grid, &point);
        while (parent < 0 || parent == node) {
            route(&course, &point);
            parent = grid_node(grid, &point);
        }
        tree_link(tree, parent, node);
    }
}
