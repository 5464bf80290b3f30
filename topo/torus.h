/* Geometry of a torus or mesh: points, distances, routes and boxes. */
#pragma once

#include <stdbool.h>

enum { TORUS_MAX_AXES = 6, TORUS_MAX_VOLUME = 1 << 24 };

typedef struct {
    int at[TORUS_MAX_AXES];
} Point;

typedef struct {
    int axes; /* 0: the nodes have no coordinates */
    int extent[TORUS_MAX_AXES];
    bool wrap[TORUS_MAX_AXES];
} Torus;

/* Part of a torus, which may reach across the seam. Seen from inside it is a torus itself, whose
 * axes wrap only where it goes all the way round. */
typedef struct {
    Point origin;
    Torus shape;
} Box;

int torus_volume(const Torus *torus);

/* Points are numbered with the first axis fastest. */
int torus_index(const Torus *torus, const Point *point);
Point torus_point(const Torus *torus, int index);

/* Signed hops between two coordinates of one axis, the short way round; upward on a tie. */
int torus_offset(const Torus *torus, int axis, int from, int to);

int torus_distance(const Torus *torus, const Point *a, const Point *b);

/* Moves a point one hop (direction 1 or -1), across the seam if need be. */
void torus_step(const Torus *torus, Point *point, int axis, int direction);

/* The smallest box around at least one point: on a ring of 8, {7, 0} is 2 wide. */
Box box_around(const Torus *torus, const Point *points, int count);

/* A point's coordinates inside the box. False if it lies outside. */
bool box_locate(const Box *box, const Torus *torus, const Point *point, Point *inside);
