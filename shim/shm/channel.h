/* The mailboxes of a communicator's ranks on one node, and the protocol of mailbox.h over them.
 * Peers are numbered from 0 in the order of their ranks. */
#pragma once

#include "shim/data/buffer.h"
#include "shim/shm/mailbox.h"
#include "shim/shm/wait.h"
#include "topo/topology.h"

enum {
    CELL_BYTES = 32 << 10, /* the ring is won back a cell at a time */
    CELLS = RING_BYTES / CELL_BYTES,
    MESSAGE_MAX_BYTES = RING_BYTES / 2,
    /* Up to this many ranks, each reads every other's note; beyond, notes climb a tree. */
    CHANNEL_FLAT_RANKS = 16,
    EVERYONE = -1,
};

typedef struct {
    Mailbox **boxes; /* NULL if the communicator has no channel */
    Mailbox *own;
    int rank, size;
    bool lends;          /* see loan.h */
    uint64_t round;      /* the one now open */
    uint64_t finished;   /* a round that all peers are known to have finished */
    uint64_t head, tail; /* bytes of the ring ever used, and up to where it is free */
    uint64_t cell_round[CELLS];
    int *children, child_count; /* in a tree that follows the caches, with peer 0 at the top */
    const char **inputs;        /* room for a pointer for each peer */
    size_t *offsets;            /* and for an offset for each, and one more */
} Channel;

/* Takes over `boxes`. `round` is the last that any of them has seen. */
void channel_open(Channel *channel, Mailbox **boxes, int size, int rank, uint64_t round);

/* Needed before a reduction or barrier; the peers must be the ranks of this node. */
void channel_find_children(Channel *channel, const Topology *topology, int node);
void channel_close(Channel *channel);

/* Waits until all peers have finished a round. */
void channel_await_all(Channel *channel, uint64_t round);

/* Waits until a peer, or EVERYONE, has read so many chunks of the open round or finished it. */
void channel_await_readers(Channel *channel, int reader, uint64_t chunks);

char *channel_claim_ring(Channel *channel, size_t bytes, size_t alignment);

static inline Note *channel_note(const Channel *channel, int peer) {
    return &channel->boxes[peer]->notes[channel->round % NOTES];
}

/* Room for this round's data, up to MESSAGE_MAX_BYTES. */
static inline char *channel_claim(Channel *channel, size_t bytes) {
    if (channel->finished + NOTES < channel->round)
        channel_await_all(channel, channel->round - NOTES);
    return bytes <= NOTE_PAYLOAD_BYTES ? channel->own->notes[channel->round % NOTES].payload
                                       : channel_claim_ring(channel, bytes, LINE_PAIR);
}

void channel_fill_packing(char *room, const Buffer *source, size_t offset, size_t bytes);

/* Copies into claimed room. */
static inline void channel_fill(char *room, const Buffer *source, size_t offset, size_t bytes) {
    if (source->layout)
        channel_fill_packing(room, source, offset, bytes);
    else
        buffer_read(source, offset, bytes, room);
}

static inline void channel_post(Channel *channel, const char *data, uint64_t bytes,
                                unsigned flags) {
    Note *note = &channel->own->notes[channel->round % NOTES];
    note->bytes = bytes;
    note->start = data == note->payload ? 0 : (data - channel->own->ring) / LINE_BYTES + 1;
    note->flags = flags;
    atomic_store_explicit(&note->ready, 1, memory_order_relaxed);
    atomic_store_explicit(&note->round, channel->round, memory_order_release);
}

/* `expected` is a guess at the length. The lines of a short payload are asked for along with the
 * note's, and then arrive with it instead of after it. */
static inline const Note *channel_await(const Channel *channel, int peer, size_t expected) {
    const Note *note = channel_note(channel, peer);
    size_t end = expected <= NOTE_PAYLOAD_BYTES ? offsetof(Note, payload) + expected : 0;
    for (unsigned tries = 0;; wait_pause(&tries)) {
        for (size_t line = LINE_BYTES; line < end; line += LINE_BYTES)
            __builtin_prefetch((const char *)note + line);
        if (atomic_load_explicit(&note->round, memory_order_acquire) == channel->round)
            return note;
    }
}

static inline const char *channel_data(const Channel *channel, int peer, const Note *note) {
    return note->start ? channel->boxes[peer]->ring + (size_t)(note->start - 1) * LINE_BYTES
                       : note->payload;
}

/* This rank reads no more of the open round; the next one opens. */
static inline void channel_finish(Channel *channel) {
    atomic_store_explicit(&channel->own->chunks_read, 0, memory_order_relaxed);
    atomic_store_explicit(&channel->own->done, channel->round++, memory_order_release);
}
