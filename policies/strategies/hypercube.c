/*   0 ---------> 4          The highest dimension first, so that every subtree is an interval of
 *   0 --> 2      4 --> 6    ranks. Without a root, both sides of every edge exchange: recursive
 *   0>1   2>3    4>5   6>7  doubling.
 */
#include "policies/strategy.h"

static void spread(Tree *tree, int ranks, int rank, int span) {
    for (int bit = span / 2; bit > 0; bit /= 2) {
        int partner = rank ^ bit, base = partner & -bit;
        if (base >= ranks)
            continue;
        if (partner >= ranks)
            partner = base + (rank & (bit - 1)) % (ranks - base);
        tree_link(tree, rank, partner);
        spread(tree, ranks, partner, bit);
    }
}

static void grow(const Task *task, Forest *forest) {
    int span = 1;
    while (span < forest->ranks)
        span *= 2;
    spread(forest_add(forest), forest->ranks, task->root, span);
}

/* The cube has a power of two of corners. The first `pairs` of them stand for two ranks each. */
static int corner_rank(int corner, int pairs) {
    return corner + (corner < pairs ? corner : pairs);
}

/* What `width` corners from `first` hold: a block for each of their ranks, or the one block. */
static Range held(bool gather, int first, int width, int pairs) {
    int low = corner_rank(first, pairs);
    return gather ? range_of(low, corner_rank(first + width, pairs) - low) : range_of(0, 1);
}

/* The result goes from a corner to the second rank of its pair, which needs all but its own. */
static void add_result(Lane *lane, StepKind kind, int peer, int second, int blocks, bool gather) {
    lane_add(lane, kind, peer, range_of(0, gather ? second : 1));
    if (gather)
        lane_add(lane, kind, peer, range_of(second + 1, blocks - second - 1));
    lane_end_round(lane);
}

/* Each round doubles the number of ranks that a result covers. */
static bool scan(const Task *task, int rank, Plan *plan) {
    int ranks = task->topology->ranks, first = task->collective == EXSCAN;
    if (first)
        lane_add_shift(plan->lane, rank, ranks);
    for (int64_t distance = 1; rank >= first && distance < ranks; distance *= 2) {
        if (rank - distance >= first)
            lane_add(plan->lane, STEP_FOLD_LEFT, (int)(rank - distance), range_of(0, 1));
        if (rank + distance < ranks)
            lane_add(plan->lane, STEP_SEND, (int)(rank + distance), range_of(0, 1));
        lane_end_round(plan->lane);
    }
    return true;
}

static bool exchange(const Task *task, int rank, Plan *plan) {
    if (collective_in(task->collective, SCANS))
        return scan(task, rank, plan);
    int ranks = task->topology->ranks, corners = 1;
    while (2 * corners <= ranks)
        corners *= 2;
    int pairs = ranks - corners, second = rank | 1;
    bool gather = collective_in(task->collective, ALLGATHERS), paired = rank < 2 * pairs;
    Lane *lane = plan->lane;
    Range own = range_of(gather ? second : 0, 1);
    plan->blocks = gather ? ranks : 1;

    if (paired && rank == second) {
        lane_add(lane, STEP_SEND, rank - 1, own);
        lane_end_round(lane);
        add_result(lane, STEP_RECEIVE, rank - 1, second, ranks, gather);
        return true;
    }
    if (paired)
        lane_add(lane, gather ? STEP_RECEIVE : STEP_FOLD_RIGHT, second, own);
    lane_end_round(lane);
    int corner = paired ? rank / 2 : rank - pairs;
    for (int bit = 1; bit < corners; bit *= 2) {
        int peer = corner_rank(corner ^ bit, pairs);
        lane_add(lane, gather ? STEP_RECEIVE : fold_toward(peer, rank), peer,
                 held(gather, (corner ^ bit) & -bit, bit, pairs));
        lane_add(lane, STEP_SEND, peer, held(gather, corner & -bit, bit, pairs));
        lane_end_round(lane);
    }
    if (paired)
        add_result(lane, STEP_SEND, second, second, ranks, gather);
    return true;
}

const Algorithm HYPERCUBE = {.grow = grow,
                             .exchange = exchange,
                             .exchanges = ONLY(ALLREDUCE) | ONLY(BARRIER) | ALLGATHERS | SCANS,
                             .ordered = true};
