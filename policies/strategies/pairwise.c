/*   r  <->  s - r     for s = 1 to P, `degree` values of s at a time.
 *
 * Among neighbours, the shim takes the steps from the communicator and not from here.
 *
 * `node-pairwise` does the same among node leaders, who first collect their nodes' data:
 *
 *   a leader's blocks:  [ its result: P | its members' rows: m x P | inbound: P x m ]
 */
#include "policies/schedule.h"

#include "base/memory.h"

#include <string.h>

static int pairs_at_once(const Task *task) {
    return task->parameters.degree ? task->parameters.degree : PLAN_FAN;
}

/* Both directions of a pair share a round, so that a block can be replaced in place. */
static bool exchange(const Task *task, int rank, Plan *plan) {
    int ranks = plan->blocks = task->topology->ranks;
    plan->direct = true;
    for (int step = 1; step <= ranks; step++) {
        int peer = (step + ranks - rank) % ranks;
        if (peer != rank) {
            lane_add(plan->lane, STEP_RECEIVE, peer, range_of(peer, 1));
            lane_add(plan->lane, STEP_SEND, peer, range_of(peer, 1));
        }
        if (step % pairs_at_once(task) == 0 && step + 1 < ranks)
            lane_end_round(plan->lane);
    }
    return true;
}

/* `width` columns from `first`, of a matrix with `rows` rows of `stride` blocks. */
static Range columns(int first, int width, int rows, int stride) {
    return (Range){.first = first, .count = width * rows, .run = width, .stride = stride};
}

static void add_leader_steps(const Task *task, int node, Plan *plan) {
    const Topology *topology = task->topology;
    const int *first = topology->first, *members = topology->members + first[node];
    int ranks = topology->ranks, nodes = topology->nodes, size = topology_node_size(topology, node);
    int rows = ranks, inbound = rows + size * ranks;
    Lane *lane = plan->lane;
    plan->blocks = inbound + ranks * size;

    lane_add(lane, STEP_SEND, members[0], range_of(0, ranks));
    for (int member = 0; member < size; member++)
        lane_add_fanned(lane, STEP_RECEIVE, members[member],
                        range_of(rows + member * ranks, ranks));
    lane_end_round(lane);
    for (int distance = 0; distance < nodes; distance++) {
        int to = (node + distance) % nodes, from = (node - distance + nodes) % nodes;
        lane_add(lane, STEP_RECEIVE, node_leader(topology, from, 0),
                 range_of(inbound + first[from] * size, topology_node_size(topology, from) * size));
        lane_add(lane, STEP_SEND, node_leader(topology, to, 0),
                 columns(rows + first[to], topology_node_size(topology, to), size, ranks));
        if (distance > 0 && distance % pairs_at_once(task) == 0)
            lane_end_round(lane);
    }
    lane_end_round(lane);
    lane_add(lane, STEP_RECEIVE, members[0], range_of(0, ranks));
    for (int member = 0; member < size; member++)
        lane_add_fanned(lane, STEP_SEND, members[member],
                        columns(inbound + member, 1, ranks, size));
}

static bool exchange_aggregated(const Task *task, int rank, Plan *plan) {
    const Topology *topology = task->topology;
    int ranks = plan->blocks = topology->ranks, node = topology->node_of[rank];
    int leader = node_leader(topology, node, 0);
    Lane *lane = plan->lane;
    size_t bytes = ranks * sizeof(int);
    lane->order = memcpy(allocate(bytes, 1), topology->members, bytes);
    lane->result_order = memcpy(allocate(bytes, 1), topology->members, bytes);
    if (rank == leader) {
        add_leader_steps(task, node, plan);
        return true;
    }
    lane_add(lane, STEP_SEND, leader, range_of(0, ranks));
    lane_end_round(lane);
    lane_add(lane, STEP_RECEIVE, leader, range_of(0, ranks));
    return true;
}

const Algorithm PAIRWISE = {.exchange = exchange,
                            .exchanges = ALLTOALLS | NEIGHBORHOODS,
                            .parameters = ONLY(PARAMETER_DEGREE)};

const Algorithm AGGREGATED = {.exchange = exchange_aggregated,
                              .exchanges = ONLY(ALLTOALL),
                              .parameters = ONLY(PARAMETER_DEGREE)};
