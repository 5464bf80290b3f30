#include "shim/net/planned.h"

#include "base/memory.h"
#include "policies/schedule.h"
#include "shim/net/hooks.h"
#include "shim/shm/shm.h"

#include <stdlib.h>

/* Sets the whole length, and returns the most segments that it can be cut into. */
static size_t measure(Planned *planned) {
    const Operands *operands = planned->operands;
    Collective collective = operands->collective;
    size_t longest = planned->bytes = operands->bytes;
    if (collective_in(collective, REDUCTIONS)) {
        planned->flow.folder = &operands->folder;
        planned->flow.element_bytes = GREATER(operands->folder.layout->size, 1);
    }
    if (collective_in(collective, REDUCE_SCATTERS)) {
        planned->shares = allocate((size_t)planned->ranks + 1, sizeof(size_t));
        operands_offsets(operands, planned->ranks, planned->shares);
    }
    if (collective_in(collective, REDUCE_SCATTERS | ALLGATHERS | ONLY(ALLTOALL))) {
        planned->bytes = 0;
        for (int rank = 0; rank < planned->ranks; rank++) {
            size_t bytes = share_bytes(planned, rank);
            planned->bytes += bytes;
            longest = GREATER(longest, bytes);
        }
    }
    return longest / planned->flow.element_bytes;
}

/* A chain inside the node is what its strategy is named for, so that stays on messages. */
static bool can_stage(const Communicator *state, const Strategy *strategy, const Flow *flow) {
    return strategy->inside != INSIDE_NONE && strategy->inside != INSIDE_CHAIN &&
           !(state->local.obstacles & ONLY(OBSTACLE_NO_SHARED_MEMORY)) &&
           shm_holds_element(flow->element_bytes, state->local.team->largest_node);
}

static void find_leader(Planned *planned, const Topology *topology, int root) {
    int node = topology->node_of[planned->rank], leader = node_leader(topology, node, root);
    while (topology->members[topology->first[node] + planned->leader] != leader)
        planned->leader++;
}

int planned_run(Communicator *state, const Choice *choice, const Operands *operands) {
    const Strategy *strategy = &STRATEGIES[choice->strategy];
    Team *team = state->local.team;
    Planned planned = {.flow = {.state = state,
                                .element_bytes = 1,
                                .signals = operands->collective == BARRIER,
                                .send = &operands->send,
                                .receive = &operands->receive,
                                .pipeline = {1, 1}},
                       .operands = operands,
                       .rank = state->rank,
                       .ranks = state->size};
    Flow *flow = &planned.flow;
    size_t pieces = measure(&planned);
    Task task = {&team->topology, operands->collective, operands->root,
                 parameters_for_size(&choice->parameters, planned.bytes)};
    bool staged = can_stage(state, strategy, flow);
    if (staged && state->channel.boxes) {
        planned.channel = &state->channel;
        find_leader(&planned, &team->topology, operands->root);
    }
    flow->plan = team_plan(team, strategy, &task, staged);
    hooks_install(&planned);
    if (!flow->plan->direct) {
        /* A leader's scratch blocks are its own affair, and must not change the cut. */
        Plan agreed = *flow->plan;
        agreed.blocks = LESSER(agreed.blocks, planned.ranks);
        flow->pipeline = pipeline_choose(&task, &agreed, planned.bytes, pieces);
    }
    if (pieces || flow->signals || flow->plan->direct)
        executor_run(flow);
    plan_release(flow->plan);
    free(planned.shares);
    return flow->error;
}
