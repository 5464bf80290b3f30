#include "policies/plan.h"

#include "base/memory.h"

#include <stdlib.h>

void lane_add_fold(Lane *lane, StepKind kind, int peer, Range range, int into) {
    if (range.count <= 0)
        return;
    lane->steps = array_grow(lane->steps, lane->count, sizeof(Step));
    lane->steps[lane->count++] =
        (Step){.kind = kind, .peer = peer, .range = range, .into = into + 1};
}

void lane_add(Lane *lane, StepKind kind, int peer, Range range) {
    lane_add_fold(lane, kind, peer, range, -1);
}

void lane_add_fanned(Lane *lane, StepKind kind, int peer, Range range) {
    int open = 0;
    while (open < lane->count && !lane->steps[lane->count - 1 - open].ends_round)
        open++;
    if (open >= PLAN_FAN)
        lane_end_round(lane);
    lane_add(lane, kind, peer, range);
}

void lane_end_round(Lane *lane) {
    if (lane->count)
        lane->steps[lane->count - 1].ends_round = true;
}

int lane_round_end(const Lane *lane, int step) {
    while (step < lane->count && !lane->steps[step++].ends_round)
        continue;
    return step;
}

int lane_widest_round(const Lane *lane) {
    int widest = 1;
    for (int start = 0, end; start < lane->count; start = end) {
        end = lane_round_end(lane, start);
        widest = GREATER(widest, end - start);
    }
    return widest;
}

void lane_add_mirrored(Lane *lane, const Lane *model) {
    for (int i = model->count - 1; i >= 0; i--) {
        Step step = model->steps[i];
        if (step.ends_round)
            lane_end_round(lane);
        lane_add(lane, step.kind == STEP_SEND ? STEP_RECEIVE : STEP_SEND, step.peer, step.range);
    }
    lane_end_round(lane);
}

static Range ring_share(const Ring *ring, int steps_back) {
    int share = (ring->own - ring->direction * steps_back + ring->count) % ring->count;
    return range_of(ring->first + share * ring->width, ring->width);
}

void lane_add_ring(Lane *lane, const Ring *ring, bool fold) {
    for (int round = 0; round < ring->count - 1; round++) {
        lane_add(lane, fold ? STEP_FOLD_LEFT : STEP_RECEIVE, ring->previous,
                 ring_share(ring, round + fold + 1));
        lane_add(lane, STEP_SEND, ring->next, ring_share(ring, round + fold));
        lane_end_round(lane);
    }
}

void lane_add_shift(Lane *lane, int rank, int ranks) {
    Range through_copy = {.count = 1, .run = 1, .stride = 1};
    if (rank > 0)
        lane_add(lane, STEP_RECEIVE, rank - 1, through_copy);
    if (rank + 1 < ranks)
        lane_add(lane, STEP_SEND, rank + 1, through_copy);
    lane_end_round(lane);
}

void plan_free(Plan *plan) {
    for (int lane = 0; lane < plan->lanes; lane++) {
        free(plan->lane[lane].steps);
        free(plan->lane[lane].order);
        free(plan->lane[lane].result_order);
    }
    *plan = (Plan){0};
}
