#include "shim/shm/node.h"

#include "shim/shm/barrier.h"
#include "shim/shm/stall.h"

static NodeKind node_kind(const NodeTask *task) {
    if (collective_has(task->collective, NO_DATA) && task->algorithm == SHM_FLAT &&
        task->root == EVERYONE)
        return NODE_BARRIER;
    if (collective_has(task->collective, PREFIX))
        return NODE_SCAN;
    if (collective_has(task->collective, REDUCES | NO_DATA))
        return NODE_REDUCTION;
    if (!collective_has(task->collective, SENDS_EACH | RECEIVES_EACH))
        return NODE_BROADCAST;
    bool is_shared = collective_in(task->collective, ALLGATHERS) && task->algorithm != SHM_PAIRS;
    return is_shared ? NODE_ALLGATHER : NODE_EXCHANGE;
}

void node_start(NodeOperation *node, Channel *channel, const NodeTask *task) {
    Collective collective = task->collective;
    size_t input_bytes = 0;
    node->channel = channel;
    node->kind = node_kind(task);
    node->meets = collective_in(collective, SYNCHRONIZING) && task->root == EVERYONE;
    node->faults = 0;
    if (node->kind == NODE_BROADCAST) {
        broadcast_start(&node->broadcast, channel, task);
    } else if (node->kind == NODE_ALLGATHER) {
        allgather_start(&node->allgather, channel, task);
        node->allgather.written = channel->head_start;
    } else if (node->kind == NODE_BARRIER) {
        node->barrier_distance = 1;
        if (!channel->head_start)
            barrier_arrive(channel);
    } else if (node->kind == NODE_EXCHANGE) {
        exchange_start(&node->exchange, channel, task);
        node->exchange.out.step = channel->head_start;
    } else if (node->kind == NODE_SCAN) {
        scan_start(&node->scan, channel, task);
        input_bytes = node->scan.input.bytes;
        node->scan.heard += channel->head_start;
    } else {
        reduction_start(&node->reduction, channel, task);
        input_bytes = node->reduction.input.bytes;
        node->reduction.posted = channel->head_start;
    }
    channel->head_start = 0;
    channel_begin(channel, signature_of(collective, task->root) ^ task->salt << 20,
                  node_shape(collective, task->algorithm, input_bytes),
                  !collective_has(collective, LOCAL_SIZES));
}

bool node_advance(NodeOperation *node) {
    Channel *channel = node->channel;
    bool is_over;
    if (node->kind == NODE_BROADCAST)
        is_over = broadcast_advance(&node->broadcast, channel, &node->faults);
    else if (node->kind == NODE_ALLGATHER)
        is_over = allgather_advance(&node->allgather, channel, &node->faults);
    else if (node->kind == NODE_BARRIER)
        is_over = barrier_advance(channel, &node->barrier_distance);
    else if (node->kind == NODE_EXCHANGE)
        is_over = exchange_advance(&node->exchange, channel, &node->faults);
    else if (node->kind == NODE_SCAN)
        is_over = scan_advance(&node->scan, channel, &node->faults);
    else
        is_over = reduction_advance(&node->reduction, channel, &node->faults);
    if (!is_over && !(node->faults & FAULT_ABANDONED))
        return false;
    channel_forget_chunks(channel);
    if (node->faults & FAULT_ABANDONED)
        channel_abandon(channel);
    else
        channel_finish(channel, node->meets);
    return true;
}
