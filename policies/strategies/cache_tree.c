/* The reductions of `shm` by messages, with the same bits: see groups.h. Short allreduces double,
 * long ones halve and come back, and a reduce climbs the tree. */
#include "policies/strategy.h"

#include "base/memory.h"
#include "policies/groups.h"

#include <stdlib.h>

static bool exchange(const Task *task, int rank, Plan *plan) {
    const Topology *topology = task->topology;
    /* Across nodes there is no order of `shm` to follow, and the ranks count as one group. */
    Topology one_node = topology_even(topology->ranks, 1, NULL);
    Groups groups = groups_create(topology->nodes == 1 ? topology : &one_node, 0, false);
    bool scatters = collective_in(task->collective, REDUCE_SCATTERS);
    Lane *lane = plan->lane;
    if (task->collective == REDUCE) {
        plan->depth = 32 - __builtin_clz(groups.size);
        groups_lower_up(&groups, rank, &task->root, 1, range_of(0, 1), lane);
    } else if (!scatters && task->parameters.lanes == 1) {
        groups_lower_doubling(&groups, rank, range_of(0, 1), lane);
    } else {
        plan->blocks = scatters ? groups.size : LESSER(groups.size, GROUP_MAX_SUBGROUPS);
        const int *tops = scatters ? one_node.members : groups.rank_at;
        groups_lower_up(&groups, rank, tops, plan->blocks, range_of(0, plan->blocks), lane);
        if (!scatters)
            lane_add_mirrored(lane, lane);
    }
    groups_free(&groups);
    topology_free(&one_node);
    return true;
}

const Algorithm CACHE_TREE = {
    .exchange = exchange, .exchanges = REDUCTIONS, .parameters = ONLY(PARAMETER_LANES)};
