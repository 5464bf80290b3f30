/*   0=1 2=3 4     An allreduce with the fewest rounds: in each, a rank takes the result of every
 *   0===2         other part of its interval. The members of a short last part each serve
 *     1===3       several ranks.
 */
#include "policies/rounds.h"

#include "base/memory.h"

#include <stdlib.h>

/* The member of a part from which `reader` takes that part's result. */
static int source_in(const Join *join, int part, int reader) {
    int first = join->base + part * join->part_size;
    return first + (reader - join->base) % join->part_size % (join->end - first);
}

static bool exchange(const Task *task, int rank, Plan *plan) {
    Rounds rounds = rounds_of(task);
    for (int round = 0; round < rounds.rounds; round++) {
        Join join = rounds_join(&rounds, round, rank);
        int own = (rank - join.base) / join.part_size, size = join.end - join.base;
        Step *terms = allocate(join.parts, sizeof *terms);
        for (int part = 0; part < join.parts; part++)
            terms[part] = (Step){.peer = source_in(&join, part, rank), .range = range_of(0, 1)};
        join_add_folds(&join, rank, terms, join.parts, plan->lane);
        for (int distance = 1; distance < size; distance++) {
            int peer = join.base + (rank - join.base + distance) % size;
            if (source_in(&join, own, peer) == rank)
                lane_add(plan->lane, STEP_SEND, peer, range_of(0, 1));
        }
        lane_end_round(plan->lane);
        free(terms);
    }
    return true;
}

const Algorithm DOUBLING = {.exchange = exchange,
                            .exchanges = ONLY(ALLREDUCE),
                            .parameters = ONLY(PARAMETER_RADIX),
                            .ordered = true,
                            .in_pairs = true};
