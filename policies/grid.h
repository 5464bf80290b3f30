/* Nodes as the cells of a box, for the strategies that move by neighbour hops. Rank n of the
 * topology must be node n, as it is among leaders. Nodes without coordinates lie on a line. */
#pragma once

#include "policies/forest.h"
#include "topo/topology.h"

typedef struct {
    Torus shape;
    int nodes;
    Point *point; /* by node, inside the box */
    int *owner;   /* by cell: its node plus one, or 0 for a hole */
    int absent;
    bool full; /* every cell has exactly one node */
} Grid;

/* The smallest box around all nodes but `absent` (-1 for none); with `whole`, the whole torus. */
Grid grid_create(const Topology *topology, bool whole, int absent);
void grid_free(Grid *grid);

/* -1 for a hole. */
int grid_node(const Grid *grid, const Point *point);

/* A route moves a point, which is not the root's, one hop back toward the root. */
typedef struct {
    const Torus *shape;
    Point root;
    int axis, direction; /* tell the lanes apart */
    int radix;           /* for a route that jumps */
} Course;
typedef void Route(const Course *course, Point *point);

/* Line, plane, volume: the first axis first, both ways, the short way round. */
Route route_outward;

/* Gives each node the first node on its way back as its parent, so holes are skipped. */
void grid_grow(Grid *grid, int root, Route *route, Course course, Tree *tree);
