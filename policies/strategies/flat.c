/*        root
 *      / / | \ \
 *     o o  o  o o
 */
#include "policies/strategy.h"

/* The farthest ranks first, so that folds work outward from the root, in rank order. */
static void grow(const Task *task, Forest *forest) {
    Tree *tree = forest_add(forest);
    for (int rank = forest->ranks - 1; rank > task->root; rank--)
        tree_link(tree, task->root, rank);
    for (int rank = 0; rank < task->root; rank++)
        tree_link(tree, task->root, rank);
}

static bool exchange(const Task *task, int rank, Plan *plan) {
    int ranks = task->topology->ranks;
    bool gather = collective_in(task->collective, GATHERS);
    plan->direct = true;
    plan->blocks = ranks;
    if (rank != task->root)
        lane_add(plan->lane, gather ? STEP_SEND : STEP_RECEIVE, task->root, range_of(0, 1));
    for (int distance = 1; rank == task->root && distance < ranks; distance++) {
        int peer = (rank + distance) % ranks;
        lane_add_fanned(plan->lane, gather ? STEP_RECEIVE : STEP_SEND, peer, range_of(peer, 1));
    }
    return true;
}

const Algorithm FLAT = {
    .grow = grow, .exchange = exchange, .exchanges = GATHERS | SCATTERS, .ordered = true};
