#include "topo/torus.h"

#include "base/memory.h"

#include <stdlib.h>

int torus_volume(const Torus *torus) {
    int volume = 1;
    for (int axis = 0; axis < torus->axes; axis++)
        volume *= torus->extent[axis];
    return volume;
}

int torus_index(const Torus *torus, const Point *point) {
    int index = 0;
    for (int axis = torus->axes - 1; axis >= 0; axis--)
        index = index * torus->extent[axis] + point->at[axis];
    return index;
}

Point torus_point(const Torus *torus, int index) {
    Point point = {{0}};
    for (int axis = 0; axis < torus->axes; axis++) {
        point.at[axis] = index % torus->extent[axis];
        index /= torus->extent[axis];
    }
    return point;
}

int torus_offset(const Torus *torus, int axis, int from, int to) {
    int extent = torus->extent[axis], offset = to - from;
    if (!torus->wrap[axis])
        return offset;
    if (offset < 0)
        offset += extent;
    return 2 * offset > extent ? offset - extent : offset;
}

int torus_distance(const Torus *torus, const Point *a, const Point *b) {
    int hops = 0;
    for (int axis = 0; axis < torus->axes; axis++)
        hops += abs(torus_offset(torus, axis, a->at[axis], b->at[axis]));
    return hops;
}

void torus_step(const Torus *torus, Point *point, int axis, int direction) {
    int extent = torus->extent[axis], moved = point->at[axis] + direction;
    point->at[axis] = moved < 0 ? extent - 1 : moved == extent ? 0 : moved;
}

/* The box is what the widest gap leaves. Without wrap-around, only the outer gap counts. */
static void box_fit_axis(Box *box, const Torus *torus, int axis, const bool *held) {
    int extent = torus->extent[axis], low = 0, high = extent - 1;
    while (!held[low])
        low++;
    while (!held[high])
        high--;
    int origin = low, gap = extent - (high - low + 1);
    for (int at = low + 1, previous = low; torus->wrap[axis] && at <= high; at++) {
        if (!held[at])
            continue;
        if (at - previous - 1 > gap) {
            gap = at - previous - 1;
            origin = at;
        }
        previous = at;
    }
    box->origin.at[axis] = origin;
    box->shape.extent[axis] = extent - gap;
    /* Two nodes are neighbours once, however they are wired. */
    box->shape.wrap[axis] = torus->wrap[axis] && gap == 0 && extent > 2;
}

Box box_around(const Torus *torus, const Point *points, int count) {
    Box box = {.shape.axes = torus->axes};
    for (int axis = 0; axis < torus->axes; axis++) {
        bool *held = allocate(torus->extent[axis], sizeof *held);
        for (int i = 0; i < count; i++)
            held[points[i].at[axis]] = true;
        box_fit_axis(&box, torus, axis, held);
        free(held);
    }
    return box;
}

bool box_locate(const Box *box, const Torus *torus, const Point *point, Point *inside) {
    bool within = true;
    *inside = (Point){{0}};
    for (int axis = 0; axis < torus->axes; axis++) {
        int at = point->at[axis] - box->origin.at[axis];
        inside->at[axis] = at < 0 ? at + torus->extent[axis] : at;
        within = within && inside->at[axis] < box->shape.extent[axis];
    }
    return within;
}
