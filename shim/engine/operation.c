#include "shim/engine/operation.h"

#include "base/hash.h"
#include "base/memory.h"
#include "policies/entry.h"
#include "shim/call/leniency.h"
#include "shim/engine/watchdog.h"
#include "shim/job/job.h"
#include "shim/shm/single_copy.h"

static const double WATCHDOG_SECONDS = 1;

static int faults_to_error(unsigned faults) {
    if (faults & FAULT_TRUNCATED)
        return MPI_ERR_TRUNCATE;
    return faults && library_refuses_short_broadcasts() ? MPI_ERR_OTHER : MPI_SUCCESS;
}

/* Output that the cache cannot keep is written past it, which saves reading its old content. */
static bool outgrows_cache(const Operands *operands) {
    enum { LEAST_BYTES = 1 << 20 };
    size_t output = blocks_total_bytes(&operands->receive);
    size_t input = operands->in_place ? 0 : blocks_total_bytes(&operands->send);
    bool reads_output =
        operands->in_place && collective_has(operands->collective, REDUCES | SENDS_EACH);
    return output >= LEAST_BYTES && output + input > job.cache_share && !reads_output;
}

static void start_in_node(NodeOperation *node, const Communicator *state, const Choice *choice,
                          Operands *operands) {
    Collective collective = operands->collective;
    const Team *team = state->local.team;
    NodeTask task = {collective,
                     collective_in(collective, ROOTED) ? operands->root : EVERYONE,
                     operands->in_place,
                     &operands->send,
                     &operands->receive,
                     .roles = &team->by_location,
                     .algorithm = state->joint ? SHM_FLAT : choice->parameters.algorithm,
                     .chunk_bytes = choice->parameters.chunk,
                     .crowded = job.oversubscribed,
                     .salt = operands->is_notice};
    if (operands->neighborhood) {
        task.targets = &operands->neighborhood->targets;
        task.sources = &operands->neighborhood->sources;
    }
    if (collective_has(collective, REDUCES)) {
        task.reducer = &operands->op.reducer;
        if (!task.reducer->commutative || (job.options.reproducible && !task.reducer->exact))
            task.roles = &team->by_rank;
    }
    if (collective_in(collective, REDUCE_SCATTERS))
        operands_offsets(operands, state->size, state->channel->offsets);
    /* The ring serves all readers with one more copy between them, so this pays among few only. */
    if (collective_in(collective, ALLGATHERS) && choice->any_algorithm &&
        operands->bytes >= SINGLE_COPY_FROM_BYTES &&
        single_copy_cost * (float)(state->size - 1) < (float)state->size)
        task.algorithm = SHM_PAIRS;
    if (operands->receive.number && outgrows_cache(operands))
        operands->receive.store = STORE_STREAMING;
    node_start(node, state->channel, &task);
}

static void start_transfers(Operation *operation, const Lane *lane, const Side *side, int peers) {
    const Operands *operands = &operation->operands;
    operation->transfers = (Transfers){lane, &operands->send, &operands->receive,
                                       .in_place = operands->in_place &&
                                                   collective_in(operands->collective, ALLTOALLS)};
    transfers_start(&operation->transfers, operation->state, side,
                    hash_add(operands->collective, 0), peers);
}

/* A direct plan has no step for a rank's own block. */
static void copy_own_block(Operation *operation) {
    const Operands *operands = &operation->operands;
    if (!operands->send.number || !operands->receive.number || operands->neighborhood)
        return;
    Buffer from = blocks_for(&operands->send, operation->state->rank);
    Buffer to = blocks_for(&operands->receive, operation->state->rank);
    if (!buffer_copy(&to, &from, 0, from.bytes))
        operation->faults |= FAULT_TRUNCATED;
}

/* A rank that is its own neighbour matches its blocks in order, as any pair does. */
static void copy_to_self(Operation *operation) {
    const Operands *operands = &operation->operands;
    const Edges *targets = &operands->neighborhood->targets;
    const Edges *sources = &operands->neighborhood->sources;
    int rank = operation->state->rank;
    for (int out = 0, in = 0; out < targets->count && in < sources->count;) {
        if (targets->list[out].peer != rank) {
            out++;
        } else if (sources->list[in++].peer == rank) {
            Buffer from = blocks_for(&operands->send, targets->list[out++].block);
            Buffer to = blocks_for(&operands->receive, sources->list[in - 1].block);
            operation->faults |= buffer_copy(&to, &from, 0, from.bytes) ? 0 : FAULT_TRUNCATED;
        }
    }
}

static Stage start_in_group(Operation *operation) {
    const Communicator *state = operation->state;
    const Choice *choice = operation->choice;
    if (choice->strategy == STRATEGY_SHM) {
        start_in_node(&operation->node, state, choice, &operation->operands);
        return STAGE_NODE;
    }
    if (choice->strategy == STRATEGY_BUNDLED) {
        bundles_start(&operation->bundles, state, &operation->operands);
        return STAGE_BUNDLES;
    }
    if (operation->operands.neighborhood) {
        start_transfers(operation, &operation->operands.neighborhood->lane, &state->local,
                        PLAN_FAN);
        return STAGE_TRANSFERS;
    }
    operation->plan = planned_find(state, choice, &operation->operands);
    if (!operation->plan->direct) {
        planned_start(&operation->planned, state, choice, &operation->operands, operation->plan);
        return STAGE_PLAN;
    }
    int most_peers = GREATER(choice->parameters.degree, PLAN_FAN);
    start_transfers(operation, operation->plan->lane, &state->local,
                    LESSER(state->size, most_peers));
    return STAGE_TRANSFERS;
}

/* The member of the receiving group that is nearest to the root. */
static int entry_rank(const Team *receivers, int sender_in_world, const Choice *choice) {
    const Topology *topology = &receivers->topology;
    const Node *from = &job.topology.node[job.topology.node_of[sender_in_world]];
    const Algorithm *algorithm = STRATEGIES[choice->strategy].algorithm;
    bool corner = algorithm && algorithm->from_corner;
    int node = topology->nodes > 1 ? entry_node(topology, from, corner, -1) : 0;
    return topology->members[topology->first[node]];
}

static Stage start_crossing(Operation *operation, StepKind kind, int peer) {
    operation->crossing_step = (Step){kind, peer, range_of(0, 1), .ends_round = true};
    operation->crossing = (Lane){.steps = &operation->crossing_step, .count = 1};
    start_transfers(operation, &operation->crossing, &operation->state->remote, 1);
    return STAGE_CROSSING;
}

/* The root sends once, to one member of the other group, who spreads it by the rules for that
 * group. On one node all read the root's shared memory instead. The rest of the root's group cannot
 * tell whether the call is empty, so there even an empty one counts. */
static Stage start_between_groups(Operation *operation, int root) {
    const Communicator *state = operation->state;
    Operands *operands = &operation->operands;
    if (state->joint && root == MPI_PROC_NULL) {
        channel_begin(state->channel, 0, 0, true);
        channel_finish(state->channel, false);
        return STAGE_OVER;
    }
    if (state->joint) {
        int first_remote = communicator_is_lower(state) ? state->size : 0;
        operands->root = root == MPI_ROOT ? state->channel->rank : first_remote + root;
        return start_in_group(operation);
    }
    if (root == MPI_PROC_NULL || operands_are_empty(operands))
        return STAGE_OVER;
    if (root == MPI_ROOT)
        return start_crossing(operation, STEP_SEND,
                              entry_rank(state->remote.team, job.rank, operation->choice));
    operands->root =
        entry_rank(state->local.team, state->remote.team->members[root], operation->choice);
    if (operands->root == state->rank)
        return start_crossing(operation, STEP_RECEIVE, root);
    return start_in_group(operation);
}

static Stage end_crossing(Operation *operation) {
    Operands *operands = &operation->operands;
    if (!operands->receive.number || operation->state->size == 1)
        return STAGE_OVER;
    operands->send = operands->receive;
    operands->receive.number = 0;
    return start_in_group(operation);
}

void operation_start(Operation *operation, int root) {
    operation->plan = NULL;
    operation->error = MPI_SUCCESS;
    operation->faults = 0;
    if (operation->state->inter) {
        operation->stage = start_between_groups(operation, root);
    } else if (operands_are_empty(&operation->operands)) {
        operation->stage = STAGE_OVER;
    } else {
        if (!operands_prepare(&operation->operands, operation->state->rank))
            operation->faults = FAULT_TRUNCATED;
        if (operation->operands.neighborhood)
            copy_to_self(operation);
        operation->stage = start_in_group(operation);
    }
}

static void note_error(Operation *operation, int error) {
    if (operation->error == MPI_SUCCESS)
        operation->error = error;
}

/* Returns whether the stage has ended. */
static bool advance_stage(Operation *operation) {
    if (operation->stage == STAGE_NODE) {
        if (!node_advance(&operation->node))
            return false;
        operation->faults |= operation->node.faults;
        if (operation->operands.receive.number)
            copy_finish(operation->operands.receive.store);
    } else if (operation->stage == STAGE_PLAN) {
        if (!planned_advance(&operation->planned))
            return false;
        const Staging *staging = &operation->planned.staging;
        operation->faults |= staging->faults | (staging->executor.was_short ? FAULT_SHORT : 0);
        note_error(operation, staging->executor.error);
    } else if (operation->stage == STAGE_BUNDLES) {
        if (!bundles_advance(&operation->bundles))
            return false;
        operation->faults |= operation->bundles.faults;
        note_error(operation, operation->bundles.error);
        copy_own_block(operation);
    } else {
        if (!transfers_advance(&operation->transfers))
            return false;
        note_error(operation, operation->transfers.error);
        if (operation->stage == STAGE_TRANSFERS)
            copy_own_block(operation);
    }
    return true;
}

bool operation_advance(Operation *operation) {
    while (operation->stage != STAGE_OVER) {
        if (!advance_stage(operation))
            return false;
        operation->stage =
            operation->stage == STAGE_CROSSING ? end_crossing(operation) : STAGE_OVER;
    }
    operands_finish(&operation->operands);
    if (operation->plan)
        plan_release(operation->plan);
    if (operation->faults)
        note_error(operation, faults_to_error(operation->faults));
    return true;
}

/* What the operation has going on in shared memory, or NULL. */
static NodeOperation *busy_node(Operation *operation) {
    if (operation->stage == STAGE_PLAN && operation->planned.staging.node_is_busy)
        return &operation->planned.staging.node;
    if (operation->stage == STAGE_BUNDLES && operation->bundles.is_in_node)
        return &operation->bundles.in_node;
    return operation->stage == STAGE_NODE ? &operation->node : NULL;
}

/* The same for messages. */
static Wire *busy_wire(Operation *operation) {
    if (operation->stage == STAGE_PLAN)
        return operation->planned.staging.executor.open ? &operation->planned.staging.executor.wire
                                                        : NULL;
    if (operation->stage == STAGE_BUNDLES)
        return operation->bundles.is_in_node ? NULL : &operation->bundles.transfers.wire;
    return operation->stage == STAGE_NODE ? NULL : &operation->transfers.wire;
}

bool operation_drives_library(Operation *operation) {
    return busy_wire(operation) != NULL;
}

void operation_attend(Operation *operation, const Waiter *waiter) {
    NodeOperation *node = busy_node(operation);
    Wire *wire = busy_wire(operation);
    if (node)
        node->faults |= waiter_attend_channel(waiter, operation->state);
    if (wire && waiter_has_passed(waiter, WATCHDOG_SECONDS))
        watchdog_examine(operation->state, wire, operation->operands.collective,
                         operation->recorded);
}
