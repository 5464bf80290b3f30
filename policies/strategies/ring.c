/*   root -> 1 -> 2 -> 3      a chain where there is a root
 *
 *     0 -> 1                 otherwise a ring, on which every link carries
 *     ^    v                 (P - 1) / P of the data for each pass
 *     3 <- 2
 */
#include "policies/strategy.h"

static void grow(const Task *task, Forest *forest) {
    Tree *tree = forest_add(forest);
    for (int v = 1; v < forest->ranks; v++)
        tree_link(tree, (task->root + v - 1) % forest->ranks, (task->root + v) % forest->ranks);
}

static bool scan(const Task *task, int rank, Plan *plan) {
    int ranks = plan->depth = task->topology->ranks;
    bool is_exclusive = task->collective == EXSCAN;
    if (is_exclusive)
        lane_add_shift(plan->lane, rank, ranks);
    if (rank > is_exclusive)
        lane_add(plan->lane, STEP_FOLD_LEFT, rank - 1, range_of(0, 1));
    lane_end_round(plan->lane);
    if (rank >= is_exclusive && rank + 1 < ranks)
        lane_add(plan->lane, STEP_SEND, rank + 1, range_of(0, 1));
    return true;
}

static bool exchange(const Task *task, int rank, Plan *plan) {
    if (collective_in(task->collective, SCANS))
        return scan(task, rank, plan);
    int ranks = task->topology->ranks;
    Ring ring = {.previous = (rank + ranks - 1) % ranks,
                 .next = (rank + 1) % ranks,
                 .own = rank,
                 .count = ranks,
                 .direction = 1,
                 .width = 1};
    plan->blocks = ranks;
    if (collective_in(task->collective, REDUCTIONS))
        lane_add_ring(plan->lane, &ring, true);
    if (!collective_in(task->collective, REDUCE_SCATTERS))
        lane_add_ring(plan->lane, &ring, false);
    return true;
}

const Algorithm RING = {.grow = grow,
                        .exchange = exchange,
                        .exchanges = ONLY(ALLREDUCE) | ALLGATHERS | REDUCE_SCATTERS | SCANS};
