/*       root            root        Two binary trees, each for half of the segments. The leaves of
 *         4               5         one are the inner ranks of the other, so no rank sends more
 *      2     6         3     7      than it receives: a chain's bandwidth at a tree's depth.
 *     1 3   5 7       2 4   6 1     Subtrees are intervals, so few edges leave a switch.
 */
#include "policies/strategy.h"

/* Position p hangs one level above its lowest set bit, or higher where that is past the end.
 * The top's parent is 0. */
static int64_t parent_of(int64_t position, int last) {
    int64_t bit = position & -position;
    for (; 2 * bit <= last; bit *= 2) {
        position = (position & ~bit) | 2 * bit;
        if (position <= last)
            return position;
    }
    return 0;
}

static int rank_at(const Task *task, int64_t position, int shift) {
    int ranks = task->topology->ranks;
    int64_t distance = position ? (position - 1 + shift) % (ranks - 1) + 1 : 0;
    return (int)((task->root + distance) % ranks);
}

static void grow(const Task *task, Forest *forest) {
    int last = forest->ranks - 1, lanes = last < 2 || task->parameters.lanes == 1 ? 1 : 2;
    for (int shift = 0; shift < lanes; shift++) {
        Tree *tree = forest_add(forest);
        for (int position = 1; position <= last; position++)
            tree_link(tree, rank_at(task, parent_of(position, last), shift),
                      rank_at(task, position, shift));
    }
}

const Algorithm DOUBLE_TREE = {.grow = grow, .parameters = ONLY(PARAMETER_LANES)};
