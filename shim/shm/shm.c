#include "shim/shm/shm.h"

static int run_reduction(Channel *channel, Collective collective, const Operands *operands) {
    Reduction reduction = {&operands->folder, blocks_at(&operands->send, 0),
                           operands->receive.number ? blocks_at(&operands->receive, 0)
                                                    : (Buffer){0}};
    if (!collective_in(collective, REDUCE_SCATTERS))
        return shm_reduce(channel, &reduction, collective == REDUCE ? operands->root : EVERYONE);
    operands_offsets(operands, channel->size, channel->offsets);
    return shm_reduce_scatter(channel, &reduction);
}

int shm_run(Channel *channel, Collective collective, const Operands *operands) {
    int root = collective_in(collective, ROOTED) ? operands->root : EVERYONE;
    if (collective == BCAST) {
        Buffer buffer = blocks_at(root == channel->rank ? &operands->send : &operands->receive, 0);
        return shm_bcast(channel, &buffer, root);
    }
    if (collective_in(collective, REDUCTIONS))
        return run_reduction(channel, collective, operands);
    if (collective_in(collective, GATHERS | ALLGATHERS)) {
        Buffer own = operands->send.number ? blocks_at(&operands->send, 0) : (Buffer){0};
        return shm_gather(channel, &own, &operands->receive, root);
    }
    if (collective != BARRIER)
        return shm_deal(channel, &operands->send, &operands->receive, root, operands->in_place);
    shm_barrier(channel, EVERYONE);
    return MPI_SUCCESS;
}

void shm_skip(Channel *channel) {
    channel_post(channel, channel_claim(channel, 0), 0, 0);
    channel_finish(channel);
}

void shm_barrier(Channel *channel, int root) {
    bool flat = channel->size <= CHANNEL_FLAT_RANKS,
         waits = root == EVERYONE || root == channel->rank;
    for (int i = 0; !flat && i < channel->child_count; i++)
        channel_await(channel, channel->children[i], 0);
    channel_post(channel, channel_claim(channel, 0), 0, 0);
    for (int distance = 1; flat && waits && distance < channel->size; distance++)
        channel_await(channel, peer_after(channel, distance), 0);
    if (!flat && waits)
        channel_await(channel, 0, 0);
    channel_finish(channel);
}
