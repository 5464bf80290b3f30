#include "shim/shm/exchange.h"

#include "base/clock.h"
#include "base/memory.h"
#include "shim/shm/single_copy.h"

#include <math.h>

/* A peer can have only one loan at a time. */
static bool has_repeats(const Edges *edges) {
    for (int i = 1; i < edges->count; i++)
        if (edges->list[i].peer == edges->list[i - 1].peer)
            return true;
    return false;
}

void exchange_start(Exchange *exchange, const Channel *channel, const NodeTask *task) {
    bool is_rooted = task->root != EVERYONE, is_root = task->root == channel->rank;
    int steps = exchange_steps(channel, task->root);
    bool gathers = collective_has(task->collective, TO_ROOT);
    *exchange =
        (Exchange){.out = {task->send, .steps = !is_rooted || is_root != gathers ? steps : 0},
                   .in = {task->receive, .steps = !is_rooted || is_root == gathers ? steps : 0},
                   .root = task->root,
                   .in_place = task->in_place && collective_in(task->collective, ALLTOALLS),
                   .chunk_bytes = task->chunk_bytes};
    exchange->takes_few_turns = task->crowded && channel->size <= GROUP_BLOCK;
    if (task->targets) {
        exchange->out = (Sweep){task->send, task->targets->list, .steps = task->targets->count};
        exchange->in = (Sweep){task->receive, task->sources->list, .steps = task->sources->count};
        exchange->may_lend = isfinite(single_copy_cost) && !has_repeats(task->targets);
        return;
    }
    /* In a gather the root would have to do all the copying, and in place the block must be gone.
     */
    exchange->may_lend = !gathers && !exchange->in_place && isfinite(single_copy_cost);
    if ((!is_rooted || is_root) && task->send->number && task->receive->number &&
        !exchange->in_place)
        exchange->own_bytes = blocks_for(task->send, channel->rank).bytes;
}

static Edge sweep_edge(const Sweep *sweep, const Channel *channel, int root) {
    if (sweep->edges)
        return sweep->edges[sweep->step];
    int peer = exchange_peer(channel, root, sweep->step);
    return (Edge){peer, peer};
}

static bool sweep_is_over(const Sweep *sweep) {
    return sweep->step == sweep->steps;
}

static bool sweep_next(Sweep *sweep) {
    sweep->offset = 0;
    sweep->has_chosen = false;
    if (++sweep->step == sweep->steps && sweep->needs_second_pass) {
        sweep->needs_second_pass = false;
        sweep->in_second_pass = true;
        sweep->step = 0;
    }
    return true;
}

static bool exchange_lend(Exchange *exchange, Channel *channel, int reader, Buffer block) {
    Draft draft = outbox_reserve_pair(channel, reader, 0, block.bytes);
    if (!draft.note)
        return false;
    draft.note->trial = 0;
    memcpy(draft.data, &block.address, sizeof block.address);
    outbox_post_pair(channel, draft, reader, 0, block.bytes);
    channel->peers[reader].lent = exchange->out.needs_second_pass = true;
    return sweep_next(&exchange->out);
}

static bool should_lend(const Exchange *exchange, Channel *channel, int reader,
                        const Buffer *block) {
    if (!exchange->may_lend || !channel->lends || block->map ||
        block->bytes < SINGLE_COPY_FROM_BYTES)
        return false;
    Peer *peer = &channel->peers[reader];
    /* Readers that take turns cannot copy at once, so loans save only the turns. */
    bool saves_little =
        exchange->takes_few_turns && block->bytes < channel->geometry.shared_ring_bytes;
    int readers_waiting = exchange->root == EVERYONE || saves_little ? 1 : channel->size - 1;
    return single_copy_cost == 0 ||
           pace_lends(&peer->pace, read_costs(channel, peer->mailbox, channel->rank),
                      readers_waiting, single_copy_cost < (float)readers_waiting + 1);
}

/* True once the reader has answered a loan. */
static bool exchange_hear_back(Channel *channel, int reader, bool *refused) {
    Peer *peer = &channel->peers[reader];
    Posting loan = {{.number = reader}, channel->call, peer->sent};
    if (!posting_is_read(channel, STREAM_PAIR, &loan))
        return false;
    uint64_t ack =
        atomic_load_explicit(&peer->mailbox->pair_acks[channel->rank], memory_order_acquire);
    *refused = ack == 2 * peer->sent + 1;
    return true;
}

/* Takes one step forward, if it can. */
static bool exchange_send(Exchange *exchange, Channel *channel) {
    Sweep *out = &exchange->out;
    Edge edge = sweep_edge(out, channel, exchange->root);
    int reader = edge.peer;
    if (reader == channel->rank)
        return sweep_next(out);
    Buffer block = blocks_for(out->blocks, edge.block);
    Peer *peer = &channel->peers[reader];
    bool wanted = block.bytes > 0;
    if (out->in_second_pass && !out->offset) {
        wanted = false;
        if (peer->lent && !exchange_hear_back(channel, reader, &wanted))
            return false;
        peer->lent = wanted;
        channel->lends &= !wanted;
    }
    if (!wanted)
        return sweep_next(out);
    if (!out->has_chosen)
        out->lends = should_lend(exchange, channel, reader, &block);
    out->has_chosen = true;
    if (out->lends)
        return exchange_lend(exchange, channel, reader, block);
    size_t bytes = LESSER(channel_cut(channel, block.bytes, exchange->chunk_bytes).length,
                          block.bytes - out->offset);
    if (!outbox_put_pair(channel, reader, &block, out->offset, bytes))
        return false;
    peer->lent = false;
    out->offset += bytes;
    return out->offset < block.bytes || sweep_next(out);
}

static bool exchange_borrow(Exchange *exchange, Channel *channel, int writer, const Note *note,
                            const Buffer *target) {
    Peer *peer = &channel->peers[writer];
    const char *address;
    memcpy(&address, note->payload, sizeof address);
    uint64_t start = clock_ticks_in_order();
    peer->refused = !single_copy_read(peer->mailbox->pid, address, note->total, target);
    if (!peer->refused)
        channel_note_cost(channel, writer, COST_SINGLE_COPY, clock_ticks_in_order() - start,
                          note->total);
    exchange->in.needs_second_pass |= peer->refused;
    channel_acknowledge_pair(channel, writer, peer->refused);
    return sweep_next(&exchange->in);
}

/* In place, a chunk must wait until what it replaces has gone. Both ranks cut alike. */
static bool exchange_would_overwrite(const Exchange *exchange, size_t end) {
    const Sweep *in = &exchange->in, *out = &exchange->out;
    return exchange->in_place &&
           (out->step < in->step || (out->step == in->step && out->offset < end));
}

static bool exchange_receive(Exchange *exchange, Channel *channel, unsigned *faults) {
    Sweep *in = &exchange->in;
    Edge edge = sweep_edge(in, channel, exchange->root);
    int writer = edge.peer;
    if (writer == channel->rank)
        return sweep_next(in);
    Buffer target = blocks_for(in->blocks, edge.block);
    if (!target.bytes || (in->in_second_pass && !channel->peers[writer].refused))
        return sweep_next(in);
    const Note *note = channel_find_pair(channel, writer, target.bytes);
    if (!note)
        return false;
    size_t bytes = note->bytes, total = note->total;
    if (total > target.bytes)
        *faults |= FAULT_TRUNCATED;
    if (!bytes)
        return exchange_borrow(exchange, channel, writer, note, &target);
    if (total == target.bytes && exchange_would_overwrite(exchange, in->offset + bytes))
        return false;
    buffer_write(&target, in->offset, bytes, channel_take(channel, writer, note, false));
    channel_acknowledge_pair(channel, writer, false);
    in->offset += bytes;
    if (in->offset < total)
        return true;
    channel->peers[writer].refused = false;
    return sweep_next(in);
}

static void exchange_copy_own(Exchange *exchange, const Channel *channel, size_t most,
                              unsigned *faults) {
    Buffer from = blocks_for(exchange->out.blocks, channel->rank);
    Buffer to = blocks_for(exchange->in.blocks, channel->rank);
    size_t bytes = LESSER(most, exchange->own_bytes - exchange->copied);
    if (!buffer_copy(&to, &from, exchange->copied, bytes))
        *faults |= FAULT_TRUNCATED;
    exchange->copied += bytes;
}

/* The rank's own block fills the time in which it could only wait. A scatter's root keeps it for
 * last, since some programs let it overlap what is to be sent. */
bool exchange_advance(Exchange *exchange, Channel *channel, unsigned *faults) {
    for (;;) {
        bool moved = !sweep_is_over(&exchange->out) && exchange_send(exchange, channel);
        moved |= !sweep_is_over(&exchange->in) && exchange_receive(exchange, channel, faults);
        bool is_over = sweep_is_over(&exchange->out) && sweep_is_over(&exchange->in);
        if (moved && !is_over)
            continue;
        bool may_copy = is_over || exchange->in.steps > 0;
        if (exchange->copied == exchange->own_bytes || !may_copy)
            return is_over;
        exchange_copy_own(exchange, channel, is_over ? SIZE_MAX : channel->geometry.chunk_bytes,
                          faults);
    }
}
