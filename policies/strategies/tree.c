/*        0          Numbers are distances after the root. The children of v
 *      /   \        are degree*v + 1 to degree*v + degree.
 *     1     2
 *    / \   / \
 *   3   4 5   6
 */
#include "policies/strategy.h"

static void grow(const Task *task, Forest *forest) {
    int ranks = forest->ranks, degree = task->parameters.degree ? task->parameters.degree : 2;
    Tree *tree = forest_add(forest);
    for (int v = 1; v < ranks; v++)
        tree_link(tree, (task->root + (v - 1) / degree) % ranks, (task->root + v) % ranks);
}

const Algorithm TREE = {.grow = grow, .parameters = ONLY(PARAMETER_DEGREE)};
