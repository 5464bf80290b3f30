#include "policies/entry.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>

static Box box_without(const Topology *group, int absent) {
    Point *points = allocate(group->nodes, sizeof *points);
    int count = 0;
    for (int node = 0; node < group->nodes; node++)
        if (node != absent)
            points[count++] = group->node[node].point;
    Box box = box_around(&group->torus, points, count);
    free(points);
    return box;
}

bool entry_is_outside(const Topology *group, const Node *from, int absent) {
    Box box = box_without(group, absent);
    Point inside;
    return !box_locate(&box, &group->torus, &from->point, &inside);
}

/* An axis that goes all the way round has no ends, so any place on it will do. */
static bool is_corner(const Box *box, const Torus *torus, const Point *point) {
    Point inside;
    box_locate(box, torus, point, &inside);
    for (int axis = 0; axis < torus->axes; axis++)
        if (!box->shape.wrap[axis] && inside.at[axis] != 0 &&
            inside.at[axis] != box->shape.extent[axis] - 1)
            return false;
    return true;
}

int entry_node(const Topology *group, const Node *from, bool corner, int absent) {
    corner = corner && entry_is_outside(group, from, absent);
    Box box = corner ? box_without(group, absent) : (Box){0};
    int best = 0, least = INT_MAX;
    for (int node = 0; node < group->nodes; node++) {
        int cost = topology_distance(group, from, &group->node[node]);
        if (corner && !is_corner(&box, &group->torus, &group->node[node].point))
            cost += TORUS_MAX_VOLUME;
        if (node != absent && cost < least)
            best = node, least = cost;
    }
    return best;
}
