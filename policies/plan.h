/* A plan is one rank's part in a collective, whatever the size of the message.
 *
 * The message is cut into segments, and segment i follows lane i mod L. A lane sees its segment as
 * `blocks` blocks. Its steps form rounds: all steps of a round start together, and when all have
 * ended, what was received for folding is folded in the order of the steps.
 *
 *   bcast, (all)reduce, scans   the blocks are equal parts of the segment
 *   allgather, reduce_scatter   block i is a slice of the data of rank order[i]
 *   alltoall                    block i starts as the data for rank order[i], and ends as
 *                               the data from rank result_order[i]
 *   direct plans                sends name blocks of the send buffer, receives of the other;
 *                               a rank's block for itself takes no step
 */
#pragma once

#include <stdbool.h>

enum { PLAN_MAX_LANES = 12, PLAN_FAN = 32 /* peers that one round of a fan-in or fan-out has */ };

typedef enum {
    STEP_SEND,
    STEP_RECEIVE,
    STEP_FOLD_LEFT,  /* own = received (op) own */
    STEP_FOLD_RIGHT, /* own = own (op) received */
} StepKind;

/* `count` blocks from `first`. If `run` is not 0, they come in runs that start `stride` apart, and
 * travel through a copy: a round may then send and receive the same blocks. */
typedef struct {
    int first, count, run, stride;
} Range;

typedef struct {
    StepKind kind;
    int peer;
    Range range;
    bool ends_round;
    /* If not 0, a fold's "own" is what a later fold of the round receives from peer `into` - 1.
     * That fold's range holds this one's. */
    int into;
    int slot; /* in a direct plan, keeps a pair's messages of one round apart */
} Step;

typedef struct {
    Step *steps;
    int count;
    int *order, *result_order; /* by block; NULL means rank order */
} Lane;

typedef struct {
    int blocks;
    int depth; /* hops that segments can overlap in a pipeline; the same on all ranks */
    bool direct;
    int lanes;
    Lane lane[PLAN_MAX_LANES];
} Plan;

static inline Range range_of(int first, int count) {
    return (Range){.first = first, .count = count};
}

/* The range's block number `index`. */
static inline int range_block(const Range *range, int index) {
    return range->first +
           (range->run ? index / range->run * range->stride + index % range->run : index);
}

static inline int order_rank(const int *order, int block) {
    return order ? order[block] : block;
}

static inline bool step_folds(const Step *step) {
    return step->kind >= STEP_FOLD_LEFT;
}

static inline bool step_folds_into(const Step *step, const Step *target) {
    return step_folds(target) && target->peer == step->into - 1;
}

/* Which side a peer's data takes if the result is to be in rank order. */
static inline StepKind fold_toward(int peer, int rank) {
    return peer < rank ? STEP_FOLD_LEFT : STEP_FOLD_RIGHT;
}

/* Adds a step to the open round; an empty range adds nothing. */
void lane_add(Lane *lane, StepKind kind, int peer, Range range);

/* The same for a fold into what the round receives from the peer `into`, or with -1 into own. */
void lane_add_fold(Lane *lane, StepKind kind, int peer, Range range, int into);

/* The same for one of many steps in one direction, which need not share a round. */
void lane_add_fanned(Lane *lane, StepKind kind, int peer, Range range);

void lane_end_round(Lane *lane);

/* The step after the last of the round that starts at `step`. */
int lane_round_end(const Lane *lane, int step);

/* The most steps in one round; at least 1. */
int lane_widest_round(const Lane *lane);

/* Appends the steps of `model` backward, sends as receives and the rest as sends: what gathered
 * now scatters. `model` may be the lane itself. */
void lane_add_mirrored(Lane *lane, const Lane *model);

/* Adds the rounds in which `count` ranks on a ring pass their shares on, until all hold all or,
 * with `fold`, each holds its own share of the reduction. Shares are `width` blocks each, from
 * block `first`; `own` is this rank's, and the next rank's is `direction` (1 or -1) further. */
typedef struct {
    int previous, next, own, count, direction, first, width;
} Ring;
void lane_add_ring(Lane *lane, const Ring *ring, bool fold);

/* Turns an inclusive scan's results into an exclusive one's: each rank's replaces the next rank's.
 */
void lane_add_shift(Lane *lane, int rank, int ranks);

void plan_free(Plan *plan);
