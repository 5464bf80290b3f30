/*   r -> r + 1      Every round doubles the distance, modulo P, so any number of
 *   r ---> r + 2    ranks needs only log P rounds.
 *   r -------> r + 4
 */
#include "policies/strategy.h"

#include "topo/memory.h"

/* `count` blocks that end with block `last`, as two ranges where they cross block 0. */
static void add_wrapped(Lane *lane, StepKind kind, int peer, int last, int count, int blocks) {
    int first = last + 1 - count;
    lane_add(lane, kind, peer, range_of(GREATER(first, 0), count + LESSER(first, 0)));
    lane_add(lane, kind, peer, range_of(blocks + first, -first));
}

/* Block i holds the data that must go i ranks further, and moves when bit `distance` of i is set.
 */
static Range with_bit(int distance, int ranks) {
    int count = ranks / (2 * distance) * distance + GREATER(ranks % (2 * distance) - distance, 0);
    return (Range){.first = distance, .count = count, .run = distance, .stride = 2 * distance};
}

static bool exchange(const Task *task, int rank, Plan *plan) {
    int ranks = task->topology->ranks;
    Lane *lane = plan->lane;
    plan->blocks = task->collective == BARRIER ? 1 : ranks;
    for (int distance = 1; distance < ranks; distance *= 2) {
        int to = (rank + distance) % ranks, from = (rank - distance + ranks) % ranks;
        if (collective_in(task->collective, ALLGATHERS)) {
            int count = LESSER(distance, ranks - distance);
            add_wrapped(lane, STEP_RECEIVE, from, from, count, ranks);
            add_wrapped(lane, STEP_SEND, to, rank, count, ranks);
        } else {
            bool barrier = task->collective == BARRIER;
            Range range = barrier ? range_of(0, 1) : with_bit(distance, ranks);
            lane_add(lane, barrier ? STEP_FOLD_LEFT : STEP_RECEIVE, from, range);
            lane_add(lane, STEP_SEND, to, range);
        }
        lane_end_round(lane);
    }
    if (task->collective == ALLTOALL) {
        lane->order = allocate(ranks, sizeof(int));
        lane->result_order = allocate(ranks, sizeof(int));
        for (int block = 0; block < ranks; block++) {
            lane->order[block] = (rank + block) % ranks;
            lane->result_order[block] = (rank - block + ranks) % ranks;
        }
    }
    return true;
}

const Algorithm BRUCK = {.exchange = exchange,
                         .exchanges = ONLY(BARRIER) | ALLGATHERS | ONLY(ALLTOALL)};
