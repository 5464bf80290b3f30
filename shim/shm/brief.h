/* The short way: the flat and pairwise algorithms for plain messages of one chunk, with nothing to
 * keep but the next peer. It posts the same notes as the operations of node.h, so the ranks of a
 * call need not agree on it, and such an operation can take over wherever it gives up.
 *
 * Every function here is meant to be inlined with a constant collective. */
#pragma once

#include "shim/shm/barrier.h"
#include "shim/shm/task.h"

enum { BRIEF_MAX_BYTES = 8 << 10 };

/* One side of the call, as Blocks of a type without gaps. */
typedef struct {
    char *base;
    size_t unit;
    int count;
    const int *counts, *displacements;
} Plain;

typedef struct {
    Collective collective;
    int root; /* or EVERYONE */
    Plain send, receive;
    bool keeps_own; /* the rank's own block is already where it belongs */
    /* Of a reduction: the whole input is `send`'s one block, and the result lies at `from` in it.
     */
    Kernel *kernel;
    bool is_inexact;
    const Role *role;
    size_t from;
    int distance; /* to the next peer to read */
} Brief;

typedef enum { BRIEF_WAITS, BRIEF_OVER, BRIEF_GIVES_UP } BriefState;

static inline Buffer plain_at(const Plain *side, int block) {
    if (side->counts)
        return buffer_plain(
            address_plus(side->base, side->displacements[block] * (ptrdiff_t)side->unit),
            side->counts[block] * side->unit);
    size_t bytes = side->count * side->unit;
    return buffer_plain(address_plus(side->base, (ptrdiff_t)(block * bytes)), bytes);
}

static inline Buffer brief_input(const Brief *brief, int peer) {
    bool for_each = collective_has(brief->collective, SENDS_EACH) &&
                    !collective_has(brief->collective, REDUCES);
    return plain_at(&brief->send, for_each ? peer : 0);
}

static inline Buffer brief_output(const Brief *brief, int peer) {
    return plain_at(&brief->receive, collective_has(brief->collective, RECEIVES_EACH) ? peer : 0);
}

static inline bool brief_sends(const Brief *brief, const Channel *channel) {
    if (collective_has(brief->collective, PREFIX))
        return channel->rank + 1 < channel->size;
    if (collective_has(brief->collective, TO_ROOT))
        return brief->root != channel->rank;
    return !collective_has(brief->collective, FROM_ROOT) || brief->root == channel->rank;
}

static inline bool brief_receives(const Brief *brief, const Channel *channel) {
    return !collective_in(brief->collective, ROOTED) || !brief_sends(brief, channel);
}

/* In the order of exchange.h, so that it can go on from any step. */
static inline bool brief_post_pairs(const Brief *brief, Channel *channel) {
    int steps = exchange_steps(channel, brief->root);
    for (int step = 0; step < steps; step++) {
        int reader = exchange_peer(channel, brief->root, step);
        Buffer block = brief_input(brief, reader);
        if (reader == channel->rank || !block.bytes)
            continue;
        if (block.bytes > BRIEF_MAX_BYTES ||
            !outbox_put_pair(channel, reader, &block, 0, block.bytes)) {
            channel->head_start = step;
            return false;
        }
    }
    return true;
}

/* Returns false if it gives up. */
static inline bool brief_start(Brief *brief, Channel *channel) {
    Collective collective = brief->collective;
    bool in_pairs = collective_in(collective, PERSONALIZED);
    Buffer input =
        collective_has(collective, NO_DATA) ? (Buffer){0} : brief_input(brief, channel->rank);
    channel_begin(channel, signature_of(collective, brief->root),
                  node_shape(collective, in_pairs ? SHM_PAIRS : SHM_FLAT, input.bytes),
                  !collective_has(collective, LOCAL_SIZES));
    brief->distance = 1;
    if (collective_has(collective, NO_DATA))
        barrier_arrive(channel);
    if (collective_has(collective, NO_DATA) || !brief_sends(brief, channel))
        return true;
    if (in_pairs)
        return brief_post_pairs(brief, channel);
    Readers readers = {.number = collective_has(collective, TO_ROOT) ? brief->root : EVERYONE};
    return input.bytes <= BRIEF_MAX_BYTES &&
           outbox_put(channel, STREAM_INPUT, 0, readers, &input, 0, input.bytes, input.bytes);
}

/* While the others' blocks are on their way. */
static inline void brief_copy_own(const Brief *brief, const Channel *channel) {
    bool has_both = !collective_in(brief->collective, ROOTED) || brief->root == channel->rank;
    if (!collective_in(brief->collective, PERSONALIZED | ALLGATHERS) || !has_both ||
        brief->keeps_own)
        return;
    Buffer own = brief_input(brief, channel->rank);
    buffer_read(&own, 0, own.bytes, brief_output(brief, channel->rank).address);
}

static inline void brief_fold_prefix(const Brief *brief, const Channel *channel) {
    Buffer out = brief_output(brief, 0);
    int before = channel->rank;
    bool takes_own = brief->collective == SCAN;
    const char *sum = before ? channel->inputs[0] : brief->send.base;
    for (int term = 1; term < before + takes_own; term++) {
        brief->kernel(out.address, sum, term < before ? channel->inputs[term] : brief->send.base,
                      out.bytes);
        sum = out.address;
    }
    if (sum != out.address && before + takes_own > 0)
        copy_bytes(out.address, sum, out.bytes);
}

static inline void brief_fold(const Brief *brief, Channel *channel) {
    if (collective_has(brief->collective, PREFIX)) {
        brief_fold_prefix(brief, channel);
        return;
    }
    const Role *role = brief->role;
    Buffer out = brief_output(brief, 0);
    const char *own = brief->send.base + brief->from;
    if (channel->size == 2) {
        const char *other = channel->inputs[!channel->rank];
        brief->kernel(out.address, channel->rank ? other : own, channel->rank ? own : other,
                      out.bytes);
        return;
    }
    const char *packed[GROUP_MAX_SUBGROUPS];
    for (int term = 0; term < channel->size; term++)
        packed[term] = channel->inputs[role->terms[term].peer];
    reducer_fold_terms(&(Reducer){.kernel = brief->kernel, .element_bytes = brief->send.unit},
                       &(Fold){channel->size, role->own_term, role->terms, packed,
                               buffer_plain(own, out.bytes), out});
}

/* Pair notes are acknowledged only once all have been read, so giving up loses none of them. */
static inline void brief_acknowledge_pairs(const Brief *brief, Channel *channel, int peers) {
    for (int distance = 1; distance <= peers; distance++) {
        int writer = collective_has(brief->collective, FROM_ROOT) ? brief->root
                                                                  : peer_after(channel, distance);
        if (brief_output(brief, writer).bytes)
            channel_acknowledge_pair(channel, writer, false);
    }
}

static inline BriefState brief_read(Brief *brief, Channel *channel) {
    Collective collective = brief->collective;
    bool in_pairs = collective_in(collective, PERSONALIZED),
         folds = collective_has(collective, REDUCES);
    int peers = collective_has(collective, FROM_ROOT) ? 1 : channel->size - 1;
    if (collective_has(collective, PREFIX))
        peers = channel->rank;
    if (collective_has(collective, NO_DATA))
        return barrier_advance(channel, &brief->distance) ? BRIEF_OVER : BRIEF_WAITS;
    for (; brief->distance <= peers; brief->distance++) {
        int writer = collective_has(collective, FROM_ROOT) ? brief->root
                                                           : peer_after(channel, brief->distance);
        if (collective_has(collective, PREFIX))
            writer = brief->distance - 1;
        Buffer target = folds ? brief_input(brief, 0) : brief_output(brief, writer);
        if (in_pairs && !target.bytes)
            continue;
        const Note *note = in_pairs ? channel_find_pair(channel, writer, target.bytes)
                                    : channel_find(channel, writer, STREAM_INPUT, 0, target.bytes);
        if (!note)
            return BRIEF_WAITS;
        if (UNLIKELY(note->total != target.bytes || note->bytes != target.bytes))
            return BRIEF_GIVES_UP;
        if (folds)
            channel->inputs[writer] = channel_take(channel, writer, note, folds) + brief->from;
        else
            buffer_write(&target, 0, target.bytes, channel_take(channel, writer, note, folds));
    }
    if (folds)
        brief_fold(brief, channel);
    if (in_pairs)
        brief_acknowledge_pairs(brief, channel, peers);
    return BRIEF_OVER;
}

/* Once it gives up, start a NodeOperation for the same call. */
static inline BriefState brief_advance(Brief *brief, Channel *channel) {
    BriefState state = brief_receives(brief, channel) ? brief_read(brief, channel) : BRIEF_OVER;
    if (state == BRIEF_OVER)
        channel_finish(channel, collective_in(brief->collective, SYNCHRONIZING));
    return state;
}

/* For a brief that has started, and whose reading stops here. */
static inline void brief_give_up(const Brief *brief, Channel *channel) {
    if (brief_sends(brief, channel))
        channel->head_start = collective_in(brief->collective, PERSONALIZED)
                                  ? exchange_steps(channel, brief->root)
                                  : 1;
}
