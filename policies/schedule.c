#include "policies/schedule.h"

#include "base/memory.h"
#include "policies/groups.h"

#include <stdlib.h>

Schedule schedule_create(const Strategy *strategy, const Task *task) {
    Schedule schedule = {.strategy = strategy, .task = *task};
    if (!collective_in(task->collective, ROOTED))
        schedule.task.root = 0;
    if (strategy->inside)
        schedule.leaders = topology_of_nodes(task->topology);
    return schedule;
}

void schedule_free(Schedule *schedule) {
    topology_free(&schedule->leaders);
    forest_free(&schedule->forest);
}

int node_leader(const Topology *topology, int node, int root) {
    return topology->node_of[root] == node ? root : topology->members[topology->first[node]];
}

/* The plan that the algorithm gives, among ranks or among leaders. */
static Plan algorithm_plan(Schedule *schedule, const Task *task, int rank) {
    const Algorithm *algorithm = schedule->strategy->algorithm;
    Plan plan = {.blocks = 1, .lanes = 1, .depth = 1};
    bool exchanged = collective_in(task->collective, algorithm->exchanges) &&
                     algorithm->exchange(task, rank, &plan);
    if (exchanged)
        return plan;

    Forest *forest = &schedule->forest;
    if (!forest->lanes) {
        forest->ranks = task->topology->ranks;
        algorithm->grow(task, forest);
        schedule->depth = forest_depth(forest);
    }
    bool up = task->collective != BCAST, down = task->collective != REDUCE;
    plan.lanes = forest->lanes;
    plan.depth = GREATER((up + down) * schedule->depth, 1);
    for (int lane = 0; lane < plan.lanes; lane++) {
        if (up)
            tree_lower_up(&forest->tree[lane], rank, NULL, range_of(0, 1), &plan.lane[lane]);
        if (down)
            tree_lower_down(&forest->tree[lane], rank, NULL, range_of(0, 1), &plan.lane[lane]);
    }
    return plan;
}

/* One rank's view of its node while the leaders' plan is lifted to all ranks. */
typedef struct {
    const Task *task;
    int node, size;
    const int *members;
    int own, leader; /* indexes into `members` */
    const Tree *inside;
    const Role *role; /* if not NULL, reductions climb by this instead */
    /* Where each rank has a block of its own: the first block of the node at each of the leaders'
     * blocks, and of this node. Otherwise NULL. */
    int *starts, start;
} Lift;

/* Lays the ranks' blocks out node by node, in the leaders' order. */
static void lift_order(Lift *lift, const Lane *among_leaders, Lane *lane) {
    const Topology *topology = lift->task->topology;
    lane->order = allocate(topology->ranks, sizeof(int));
    for (int position = 0, block = 0; position < topology->nodes; position++) {
        int node = order_rank(among_leaders->order, position);
        if (node == lift->node)
            lift->start = block;
        for (int i = topology->first[node]; i < topology->first[node + 1]; i++)
            lane->order[block++] = topology->members[i];
        lift->starts[position + 1] = block;
    }
}

static void lift_steps(const Lift *lift, const Lane *among_leaders, Lane *lane) {
    const Task *task = lift->task;
    for (int i = 0; i < among_leaders->count; i++) {
        const Step *step = &among_leaders->steps[i];
        Range range = step->range;
        if (lift->starts)
            range = range_of(lift->starts[range.first],
                             lift->starts[range.first + range.count] - lift->starts[range.first]);
        lane_add_fold(lane, step->kind, node_leader(task->topology, step->peer, task->root), range,
                      step->into ? node_leader(task->topology, step->into - 1, task->root) : -1);
        if (step->ends_round)
            lane_end_round(lane);
    }
}

/* Each member's own block goes to the leader, or comes from it. */
static void add_own_blocks(const Lift *lift, bool to_leader, Lane *lane) {
    bool leads = lift->own == lift->leader;
    for (int member = 0; member < lift->size; member++)
        if (member != lift->leader && (leads || member == lift->own))
            lane_add_fanned(lane, leads == to_leader ? STEP_RECEIVE : STEP_SEND,
                            lift->members[leads ? member : lift->leader],
                            range_of(lift->start + member, 1));
    lane_end_round(lane);
}

static void lift_lane(Lift *lift, const Lane *among_leaders, Range all, Lane *lane) {
    Collective collective = lift->task->collective;
    if (lift->starts)
        lift_order(lift, among_leaders, lane);
    if (lift->inside && collective_in(collective, ALLGATHERS))
        add_own_blocks(lift, true, lane);
    else if (lift->role)
        role_lower_up(lift->role, lift->members, all, lane);
    else if (lift->inside && collective != BCAST)
        tree_lower_up(lift->inside, lift->own, lift->members, all, lane);
    if (lift->own == lift->leader)
        lift_steps(lift, among_leaders, lane);
    if (lift->inside && collective_in(collective, REDUCE_SCATTERS))
        add_own_blocks(lift, false, lane);
    else if (lift->inside && collective != REDUCE)
        tree_lower_down(lift->inside, lift->own, lift->members, all, lane);
}

static Lift lift_create(const Task *task, int rank) {
    const Topology *topology = task->topology;
    Lift lift = {.task = task, .node = topology->node_of[rank]};
    lift.size = topology_node_size(topology, lift.node);
    lift.members = topology->members + topology->first[lift.node];
    for (int member = 0; member < lift.size; member++) {
        if (lift.members[member] == rank)
            lift.own = member;
        if (lift.members[member] == task->root)
            lift.leader = member;
    }
    if (collective_in(task->collective, ALLGATHERS | REDUCE_SCATTERS))
        lift.starts = allocate((size_t)topology->nodes + 1, sizeof(int));
    return lift;
}

Plan schedule_plan(Schedule *schedule, int rank, bool staged) {
    const Task *task = &schedule->task;
    const Topology *topology = task->topology;
    Inside shape = schedule->strategy->inside;
    if (!shape)
        return algorithm_plan(schedule, task, rank);

    Lift lift = lift_create(task, rank);
    Forest inside = hierarchy_grow(topology, lift.node, lift.leader, shape);
    lift.inside = staged ? NULL : &inside.tree[0];
    Role role = {0};
    if (!staged && strategy_can_stage(schedule->strategy) &&
        collective_has(task->collective, REDUCES)) {
        Groups groups = groups_create(topology, lift.node, false);
        role = role_create(&groups, lift.leader, lift.own);
        lift.role = &role;
        groups_free(&groups);
    }
    Task among = *task;
    among.topology = &schedule->leaders;
    among.root = topology->node_of[task->root];
    Plan leaders = algorithm_plan(schedule, &among, lift.node);

    Plan plan = {.blocks = lift.starts ? topology->ranks : leaders.blocks,
                 .lanes = leaders.lanes,
                 .depth = leaders.depth};
    if (topology->ranks > topology->nodes)
        plan.depth += shape == INSIDE_CHAIN ? topology->ranks / topology->nodes : 1;
    for (int lane = 0; lane < plan.lanes; lane++)
        lift_lane(&lift, &leaders.lane[lane], range_of(0, plan.blocks), &plan.lane[lane]);
    plan_free(&leaders);
    forest_free(&inside);
    role_free(&role);
    free(lift.starts);
    return plan;
}
