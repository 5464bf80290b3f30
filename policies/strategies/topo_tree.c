/*   +-------+-------+     The nodes below a head are cut into `degree` compact parts: along their
 *   | o o o | o o o |     longest axis, or between switches. Each part's node nearest to the head
 *   | o h<--R-->h o |     is the head of that part.
 *   +-------+-------+
 */
#include "policies/strategy.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int node;
    int at[TORUS_MAX_AXES]; /* from the root, the short way round, so that no part has a seam */
} Member;

typedef struct {
    const Topology *topology;
    int degree;
    Member *spare;
    Tree *tree;
} Growth;

/* A counting sort, so that the whole tree costs n log n. */
static void sort_along_longest_axis(const Growth *growth, Member *members, int count) {
    int longest = 0, length = 0, origin = 0;
    for (int axis = 0; axis < growth->topology->torus.axes; axis++) {
        int low = INT_MAX, high = INT_MIN;
        for (int i = 0; i < count; i++) {
            low = LESSER(low, members[i].at[axis]);
            high = GREATER(high, members[i].at[axis]);
        }
        if (high - low >= length)
            longest = axis, length = high - low, origin = low;
    }
    int *place = allocate((size_t)length + 2, sizeof *place);
    for (int i = 0; i < count; i++)
        place[members[i].at[longest] - origin + 1]++;
    for (int at = 0; at < length; at++)
        place[at + 1] += place[at];
    for (int i = 0; i < count; i++)
        growth->spare[place[members[i].at[longest] - origin]++] = members[i];
    memcpy(members, growth->spare, count * sizeof *members);
    free(place);
}

static int switch_of(const Growth *growth, const Member *member, int level) {
    return growth->topology->node[member->node].switches[level];
}

/* Moves a cut to the nearest border between the highest switches that differ. Nodes are numbered
 * switch by switch, and stay in that order. */
static int cut_between_switches(const Growth *growth, const Member *members, int count, int cut) {
    for (int level = 0; level < growth->topology->switch_levels; level++) {
        if (switch_of(growth, members, level) == switch_of(growth, members + count - 1, level))
            continue;
        for (int step = 0;; step++) {
            int at = cut + (step % 2 ? (step + 1) / 2 : -step / 2);
            if (at > 0 && at < count &&
                switch_of(growth, members + at - 1, level) !=
                    switch_of(growth, members + at, level))
                return at;
        }
    }
    return cut;
}

/* Takes the member nearest to `parent` out of the list, which then starts one later. */
static int take_nearest(const Growth *growth, Member *members, int count, int parent) {
    const Topology *topology = growth->topology;
    const Node *from = &topology->node[parent];
    int nearest = 0, least = INT_MAX, floor = topology->torus.axes ? 1 : 2;
    for (int i = 0; i < count && least > floor; i++) {
        int distance = topology_distance(topology, from, &topology->node[members[i].node]);
        if (distance < least)
            nearest = i, least = distance;
    }
    int node = members[nearest].node;
    memmove(members + 1, members, nearest * sizeof *members);
    return node;
}

static void divide(const Growth *growth, int head, Member *members, int count) {
    /* The last part is a loop, not a call: with degree 1 it is as deep as there are nodes. */
    while (count > 0) {
        int parts = LESSER(growth->degree, count), start = 0;
        if (parts > 1 && parts < count && growth->topology->torus.axes)
            sort_along_longest_axis(growth, members, count);
        for (int part = 1;; part++) {
            int end = (int)((int64_t)count * part / parts);
            if (part < parts && (end = cut_between_switches(growth, members, count, end)) <= start)
                continue;
            int child = take_nearest(growth, members + start, end - start, head);
            tree_link(growth->tree, head, child);
            if (part == parts) {
                head = child;
                break;
            }
            divide(growth, child, members + start + 1, end - start - 1);
            start = end;
        }
        members += start + 1;
        count -= start + 1;
    }
}

static void grow(const Task *task, Forest *forest) {
    const Topology *topology = task->topology;
    Member *members = allocate(2 * (size_t)topology->nodes, sizeof *members);
    const Point *root = &topology->node[task->root].point;
    int count = 0;
    for (int node = 0; node < topology->nodes; node++) {
        members[count].node = node;
        for (int axis = 0; axis < topology->torus.axes; axis++)
            members[count].at[axis] = torus_offset(&topology->torus, axis, root->at[axis],
                                                   topology->node[node].point.at[axis]);
        count += node != task->root;
    }
    Growth growth = {.topology = topology,
                     .degree = task->parameters.degree ? task->parameters.degree : 2,
                     .spare = members + topology->nodes,
                     .tree = forest_add(forest)};
    divide(&growth, task->root, members, count);
    free(members);
}

const Algorithm TOPO_TREE = {.grow = grow, .parameters = ONLY(PARAMETER_DEGREE)};
