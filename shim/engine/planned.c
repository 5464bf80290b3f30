#include "shim/engine/planned.h"

#include "base/hash.h"
#include "base/memory.h"
#include "policies/schedule.h"

#include <stdlib.h>

/* Enough for every leader of a large node to fold a chunk of a good size. */
enum { BATCH_BYTES_PER_RANK = 32 << 10, BATCH_MAX_BYTES = 512 << 10 };

static size_t element_bytes(const Operands *operands) {
    return collective_has(operands->collective, REDUCES) ? operands->op.reducer.element_bytes : 1;
}

static size_t whole_bytes(const Operands *operands, int ranks) {
    if (collective_has(operands->collective, REDUCES))
        return blocks_at(&operands->send, 0).bytes;
    return operands->bytes * (collective_has(operands->collective, RECEIVES_EACH) ? ranks : 1);
}

static Task task_of(const Communicator *state, const Choice *choice, const Operands *operands) {
    return (Task){&state->local.team->topology, operands->collective, operands->root,
                  parameters_for_size(&choice->parameters, whole_bytes(operands, state->size))};
}

static bool is_staged(const Communicator *state, const Choice *choice, const Operands *operands) {
    return strategy_can_stage(&STRATEGIES[choice->strategy]) &&
           !(state->local.obstacles & ONLY(OBSTACLE_NO_SHARED_MEMORY)) &&
           element_bytes(operands) <= NODE_MAX_ELEMENT_BYTES;
}

const Plan *planned_find(const Communicator *state, const Choice *choice,
                         const Operands *operands) {
    Task task = task_of(state, choice, operands);
    return team_plan(state->local.team, &STRATEGIES[choice->strategy], &task,
                     is_staged(state, choice, operands));
}

static Load measure(Staging *staging) {
    const Operands *operands = staging->operands;
    int ranks = staging->state->size;
    Load load = {operands->bytes, operands->bytes, element_bytes(operands),
                 staging->state->local.team->largest_node};
    if (collective_in(operands->collective, REDUCE_SCATTERS)) {
        staging->shares = allocate((size_t)ranks + 1, sizeof(size_t));
        operands_offsets(operands, ranks, staging->shares);
    }
    if (!collective_in(operands->collective, TREE_COLLECTIVES | SCANS)) {
        load.bytes = 0;
        for (int rank = 0; rank < ranks; rank++) {
            size_t bytes = share_bytes(staging, rank);
            load.bytes += bytes;
            load.longest_share = GREATER(load.longest_share, bytes);
        }
    }
    staging->bytes = load.bytes;
    return load;
}

/* The node's chunks are cut from a batch, so they do not depend on the network's segments. */
static void join_node(Staging *staging) {
    const Communicator *state = staging->state;
    const Topology *topology = &state->local.team->topology;
    Executor *executor = &staging->executor;
    staging->channel = state->channel;
    staging->leader = topology_place(
        topology, node_leader(topology, topology->node_of[state->rank], staging->operands->root));
    size_t wanted = LESSER((size_t)state->channel->size * BATCH_BYTES_PER_RANK, BATCH_MAX_BYTES);
    size_t segments = executor->pipeline.segments, length = executor->pipeline.cut.length;
    if (segments > 1 && collective_in(staging->operands->collective, TREE_COLLECTIVES))
        executor->batch_segments = GREATER(wanted / length, 1);
    staging->salt = staging->operands->is_notice;
    if (executor->batch_segments < segments)
        staging->salt = hash_add(segments, length);
}

void planned_start(Planned *planned, const Communicator *state, const Choice *choice,
                   Operands *operands, const Plan *plan) {
    Collective collective = operands->collective;
    Staging *staging = &planned->staging;
    Executor *executor = &staging->executor;
    memset(staging, 0, offsetof(Staging, node));
    planned->stages = stages_of(collective);
    planned->phase = PHASE_IDLE;
    staging->state = state;
    staging->operands = operands;
    Load load = measure(staging);
    Task task = task_of(state, choice, operands);
    executor->plan = plan;
    executor->pipeline = pipeline_choose(&task, plan, &load);
    executor->batch_segments = 1;
    executor->reducer = collective_has(collective, REDUCES) ? &operands->op.reducer : NULL;
    executor->signals = collective_has(collective, NO_DATA);
    executor->may_be_short = collective == BCAST && plan->blocks == 1;
    if (state->channel && is_staged(state, choice, operands))
        join_node(staging);

    uint64_t shape = hash_add(signature_of(collective, operands->root), executor->may_be_short);
    shape += operands->is_notice ? PLAN_TAGS / 2 : 0;
    if (executor->pipeline.segments > 1)
        shape = hash_add(hash_add(shape, executor->pipeline.segments),
                         executor->pipeline.cut.length * PLAN_MAX_LANES + plan->lanes);
    executor_start(executor, state, shape);
}

/* Batches enter for as long as there is room, and only then does the oldest leave. That order
 * depends on nothing but the count of batches, so it is the same on all ranks of the node. */
static bool begin_phase(Planned *planned) {
    Staging *staging = &planned->staging;
    planned->phase = PHASE_ENTERING;
    planned->batch = executor_next_in(&staging->executor);
    if (!planned->batch) {
        planned->batch = executor_next_out(&staging->executor);
        planned->phase = planned->batch ? PHASE_LEAVING : PHASE_IDLE;
    }
    if (planned->phase == PHASE_ENTERING)
        planned->stages->enter(staging, planned->batch);
    if (planned->phase == PHASE_LEAVING && planned->stages->spread)
        planned->stages->spread(staging, planned->batch);
    return planned->phase != PHASE_IDLE;
}

/* Returns whether a batch has entered or left. */
static bool advance_stages(Planned *planned) {
    Staging *staging = &planned->staging;
    if (planned->phase == PHASE_IDLE && !begin_phase(planned))
        return false;
    if (staging->node_is_busy) {
        if (!node_advance(&staging->node))
            return false;
        staging->faults |= staging->node.faults;
        staging->node_is_busy = false;
    }
    if (planned->phase == PHASE_ENTERING) {
        staging->executor.entered++;
    } else {
        if (planned->stages->leave)
            planned->stages->leave(staging, planned->batch);
        staging->executor.left++;
    }
    planned->phase = PHASE_IDLE;
    return true;
}

bool planned_advance(Planned *planned) {
    Executor *executor = &planned->staging.executor;
    while (executor->left < executor->batch_count)
        if (!executor_start_segments(executor) && !advance_stages(planned) &&
            !executor_poll(executor))
            return false;
    executor_free(executor);
    free(planned->staging.shares);
    return true;
}
