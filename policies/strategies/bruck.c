/*   r -> r + 1          Every round doubles the distance, modulo P, so any number of
 *   r ---> r + 2        ranks needs only log P rounds.
 *   r -------> r + 4    With `degree` peers a round, the distance grows degree + 1 times.
 */
#include "policies/strategy.h"

#include "base/memory.h"

/* `count` blocks that end with block `last`, as two ranges where they cross block 0. */
static void add_wrapped(Lane *lane, StepKind kind, int peer, int last, int count, int blocks) {
    int first = last + 1 - count;
    lane_add(lane, kind, peer, range_of(GREATER(first, 0), count + LESSER(first, 0)));
    lane_add(lane, kind, peer, range_of(blocks + first, -first));
}

/* Block i holds the data that must go i ranks further, and moves one digit of i at a time. */
static Range with_digit(int distance, int place, int radix, int ranks) {
    int period = (int)LESSER((int64_t)place * radix, ranks);
    int count = ranks / period * place + LESSER(GREATER(ranks % period - distance, 0), place);
    return (Range){.first = distance,
                   .count = LESSER(count, ranks - distance),
                   .run = place,
                   .stride = period};
}

static void add_pair(const Task *task, int rank, int distance, int place, int radix, Lane *lane) {
    int ranks = task->topology->ranks;
    int to = (rank + distance) % ranks, from = (rank - distance + ranks) % ranks;
    if (collective_in(task->collective, ALLGATHERS)) {
        int count = LESSER(place, ranks - distance);
        add_wrapped(lane, STEP_RECEIVE, from, from, count, ranks);
        add_wrapped(lane, STEP_SEND, to, rank, count, ranks);
        return;
    }
    bool barrier = task->collective == BARRIER;
    Range range = barrier ? range_of(0, 1) : with_digit(distance, place, radix, ranks);
    lane_add(lane, barrier ? STEP_FOLD_LEFT : STEP_RECEIVE, from, range);
    lane_add(lane, STEP_SEND, to, range);
}

static bool exchange(const Task *task, int rank, Plan *plan) {
    int ranks = task->topology->ranks;
    int radix = 1 + LESSER(GREATER(task->parameters.degree, 1), PLAN_FAN);
    Lane *lane = plan->lane;
    plan->blocks = task->collective == BARRIER ? 1 : ranks;
    for (int64_t place = 1; place < ranks; place *= radix) {
        for (int digit = 1; digit < radix && digit * place < ranks; digit++)
            add_pair(task, rank, (int)(digit * place), (int)place, radix, lane);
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
                         .exchanges = ONLY(BARRIER) | ALLGATHERS | ONLY(ALLTOALL),
                         .parameters = ONLY(PARAMETER_DEGREE)};
