/* Trees over the same ranks, one for each lane, and the one lowering from a tree to steps. */
#pragma once

#include "policies/plan.h"

typedef struct {
    int *parent;               /* -1 at the root */
    int *last_child, *sibling; /* lists that run from the child linked last to the first */
} Tree;

typedef struct {
    int ranks, lanes;
    Tree tree[PLAN_MAX_LANES];
} Forest;

/* Adds a tree with no links yet. */
Tree *forest_add(Forest *forest);
void forest_free(Forest *forest);

/* The longest path from a root to a leaf. */
int forest_depth(const Forest *forest);

/* A parent sends to its children in the order in which they were linked, and folds their data in
 * the opposite order. */
void tree_link(Tree *tree, int parent, int child);

/* Adds the steps of `rank` for a broadcast or a reduction. `names`, if not NULL, turns the tree's
 * numbers into ranks. The sends downward leave their round open. */
void tree_lower_down(const Tree *tree, int rank, const int *names, Range range, Lane *lane);
void tree_lower_up(const Tree *tree, int rank, const int *names, Range range, Lane *lane);
