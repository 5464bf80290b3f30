#include "policies/forest.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

Tree *forest_add(Forest *forest) {
    size_t ranks = forest->ranks;
    int *links = reallocate(NULL, 3 * ranks, sizeof *links);
    memset(links, -1, 3 * ranks * sizeof *links);
    Tree *tree = &forest->tree[forest->lanes++];
    *tree = (Tree){.parent = links, .last_child = links + ranks, .sibling = links + 2 * ranks};
    return tree;
}

void forest_free(Forest *forest) {
    while (forest->lanes)
        free(forest->tree[--forest->lanes].parent);
}

/* Walks the tree without a stack, which a chain of a million ranks would overflow. */
static int tree_depth(const Tree *tree) {
    int rank = 0, depth = 0, deepest = 0;
    while (tree->parent[rank] >= 0)
        rank = tree->parent[rank];
    for (;;) {
        for (; tree->last_child[rank] >= 0; depth++)
            rank = tree->last_child[rank];
        deepest = GREATER(deepest, depth);
        for (; depth > 0 && tree->sibling[rank] < 0; depth--)
            rank = tree->parent[rank];
        if (depth == 0)
            return deepest;
        rank = tree->sibling[rank];
    }
}

int forest_depth(const Forest *forest) {
    int deepest = 0;
    for (int lane = 0; lane < forest->lanes; lane++) {
        int depth = tree_depth(&forest->tree[lane]);
        deepest = GREATER(deepest, depth);
    }
    return deepest;
}

void tree_link(Tree *tree, int parent, int child) {
    tree->parent[child] = parent;
    tree->sibling[child] = tree->last_child[parent];
    tree->last_child[parent] = child;
}

void tree_lower_down(const Tree *tree, int rank, const int *names, Range range, Lane *lane) {
    if (tree->parent[rank] >= 0) {
        lane_add(lane, STEP_RECEIVE, order_rank(names, tree->parent[rank]), range);
        lane_end_round(lane);
    }
    int *children = NULL, count = 0;
    for (int child = tree->last_child[rank]; child >= 0; child = tree->sibling[child]) {
        children = array_grow(children, count, sizeof *children);
        children[count++] = child;
    }
    while (count)
        lane_add_fanned(lane, STEP_SEND, order_rank(names, children[--count]), range);
    free(children);
}

void tree_lower_up(const Tree *tree, int rank, const int *names, Range range, Lane *lane) {
    for (int child = tree->last_child[rank]; child >= 0; child = tree->sibling[child])
        lane_add_fanned(lane, fold_toward(child, rank), order_rank(names, child), range);
    lane_end_round(lane);
    if (tree->parent[rank] >= 0)
        lane_add(lane, STEP_SEND, order_rank(names, tree->parent[rank]), range);
    lane_end_round(lane);
}
