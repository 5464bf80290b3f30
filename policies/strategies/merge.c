/*   0 1 2 3   4 5 6 7     radix=4x2. An allreduce with the fewest messages: the intervals merge up
 *   <-+-+-+   <-+-+-+     to rank 0, and the result goes back down the same way.
 *   <---------+
 */
#include "policies/rounds.h"

static bool exchange(const Task *task, int rank, Plan *plan) {
    rounds_merge(task, rank, plan);
    lane_add_mirrored(plan->lane, plan->lane);
    plan->depth *= 2;
    return true;
}

const Algorithm MERGE = {.exchange = exchange,
                         .exchanges = ONLY(ALLREDUCE),
                         .parameters = ONLY(PARAMETER_RADIX),
                         .ordered = true,
                         .in_pairs = true};
