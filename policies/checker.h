/* Runs all ranks' plans without MPI, with no message buffered, and proves that they end, deliver
 * every block exactly once, and fold the same way for every rank. A rank's own block may come back
 * to it in an allgather, as part of a whole. Memory is ranks times blocks. */
#pragma once

#include "base/text.h"
#include "policies/strategy.h"

typedef struct {
    int depth;          /* messages on the longest chain of cause and effect */
    bool in_rank_order; /* every fold joined neighbouring intervals, the lower on the left */
    uint64_t grouping;  /* equal between two checks if block 0 was folded in the same way */
} Verdict;

/* One plan for each rank, to be freed with plans_free. */
Plan *plans_create(const Strategy *strategy, const Task *task);

void plans_free(Plan *plans, int ranks);

bool plans_check(const Task *task, const Plan *plans, Verdict *verdict, Problem *problem);
