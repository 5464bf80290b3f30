/* A model of the stages inside a node, for the checker. */
#include "tests/unit/support.h"

#include "base/memory.h"
#include "policies/checker.h"
#include "policies/groups.h"
#include "policies/schedule.h"

#include <stdlib.h>

typedef struct {
    const int *members;
    int size, own, leader; /* the last two index `members` */
} NodeView;

/* A step between the leader and each other member: `range`, or with `each` the member's own block,
 * which the stages take to follow from this rank's own. */
static void add_star(const NodeView *node, bool inward, Range range, bool each, Lane *lane) {
    bool leads = node->own == node->leader;
    int first = 0;
    while (each && order_rank(lane->order, first + node->own) != node->members[node->own])
        first++;
    for (int member = 0; member < node->size; member++)
        if (member != node->leader && (leads || member == node->own))
            lane_add(lane, leads == inward ? STEP_RECEIVE : STEP_SEND,
                     node->members[leads ? member : node->leader],
                     each ? range_of(first + member, 1) : range);
    lane_end_round(lane);
}

static void add_stages(const Task *task, int rank, Range all, Lane *lane) {
    const Topology *topology = task->topology;
    Collective collective = task->collective;
    int number = topology->node_of[rank];
    NodeView node = {topology->members + topology->first[number],
                     topology_node_size(topology, number), topology_place(topology, rank),
                     topology_place(topology, node_leader(topology, number, task->root))};
    Lane staged = *lane;
    lane->steps = NULL;
    lane->count = 0;
    if (collective_in(collective, ALLGATHERS)) {
        add_star(&node, true, all, true, lane);
    } else if (collective != BCAST) {
        Groups groups = groups_create(topology, number, false);
        Role role = role_create(&groups, node.leader, node.own);
        role_lower_up(&role, node.members, all, lane);
        role_free(&role);
        groups_free(&groups);
    }
    for (const Step *step = staged.steps; step < staged.steps + staged.count; step++) {
        lane_add_fold(lane, step->kind, step->peer, step->range, step->into - 1);
        if (step->ends_round)
            lane_end_round(lane);
    }
    lane_end_round(lane);
    if (collective != REDUCE)
        add_star(&node, false, all, collective_in(collective, REDUCE_SCATTERS), lane);
    free(staged.steps);
}

Plan *plans_create_staged(const Strategy *strategy, const Task *task) {
    Schedule schedule = schedule_create(strategy, task);
    Plan *plans = allocate(task->topology->ranks, sizeof *plans);
    for (int rank = 0; rank < task->topology->ranks; rank++) {
        Plan *plan = &plans[rank];
        *plan = schedule_plan(&schedule, rank, true);
        for (Lane *lane = plan->lane; lane < plan->lane + plan->lanes; lane++)
            add_stages(&schedule.task, rank, range_of(0, plan->blocks), lane);
    }
    schedule_free(&schedule);
    return plans;
}
