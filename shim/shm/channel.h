/* The mailboxes of a communicator's ranks on one node, and the protocol of mailbox.h over them.
 * Peers are numbered from 0 in the order of their ranks. Nothing here waits: what cannot be done
 * yet returns NULL, and leaves in `awaited` what it lacks. */
#pragma once

#include "base/lock.h"
#include "base/memory.h"
#include "policies/segments.h"
#include "shim/shm/mailbox.h"
#include "shim/shm/trace.h"

#include <assert.h>

enum { EVERYONE = -1 };

/* Who reads a note: those in the list, or without one the peer `number`, which may be EVERYONE. */
typedef struct {
    const int *list;
    int number;
    Cursor cursor;
} Readers;

/* A note that its writer must not overwrite until its readers have passed it. */
typedef struct {
    Readers readers;
    uint64_t call;
    uint64_t mark; /* chunks that they must have read, or the number of a pair note */
} Posting;

enum { RING_POSTINGS = 128 };

/* The writer's record of a ring, which is filled and won back in order. */
typedef struct {
    char *base;
    size_t bytes;
    uint64_t head, tail; /* bytes ever used, and ever won back */
    unsigned oldest, count;
    struct {
        Posting posting;
        uint64_t end;
    } entries[RING_POSTINGS];
    /* A shared ring serves one stream of one channel at a time. */
    Lock lock;
    struct Channel *channel;
    Stream stream;
} RingState;

typedef struct {
    Posting notes[LONG_QUEUE + LATER_NOTES];
    RingState *own, *shared; /* NULL until needed; the second may since have been taken away */
    uint64_t asked_in;       /* the call in which it last looked for a shared ring */
} Outbox;

/* A note that came as a message. */
typedef struct {
    Stream stream;
    bool was_read;
    alignas(16) char note[];
} Overflow;

typedef struct {
    Mailbox *mailbox;
    uint64_t tenancy;
    uint64_t sent, received;        /* pair notes */
    uint64_t known_done, known_ack; /* as last seen in its mailbox */
    Overflow *overflow;
    Pace pace;
    bool lent, refused; /* single copies of this call: one to it, and one from it */
} Peer;

typedef struct {
    int peer;
    const Note *note; /* NULL if this rank waits for room */
    uint64_t call;
    uint32_t chunk;
    bool refused; /* it is there, but from another kind of call */
} Awaited;

typedef struct Channel {
    int rank, size;
    uint64_t call;    /* the open one, or else the next */
    uint64_t settled; /* a call that all peers are known to have left */
    /* A call in which ranks with nothing to move need not take part has no number of its own. */
    bool numbered;
    /* It is one-way and like the last, so its writers may be far ahead, with later notes posted. */
    bool repeats;
    uint32_t signature; /* the collective in its low bits, and its root */
    uint32_t shape;     /* what else all ranks of a correct call agree on */
    unsigned barriers;
    int head_start; /* what a Brief had posted when it gave up */
    Peer *peers;
    Mailbox *own;
    char *segment;
    Geometry geometry;
    unsigned pair_stride; /* between the slots at which successive readers' pair notes start */
    Awaited awaited;
    const char **inputs; /* room for a pointer for each peer */
    size_t *offsets;     /* and for an offset for each, and one more */
    struct Arena *arena;
    bool lends; /* no single copy from this rank has been refused */

    /* See stall.h. */
    size_t overflow_credit, overflow_total;
    void (*send_overflow)(void *context, int reader, const Overflow *overflow, size_t bytes);
    void *context;
    uint64_t skipped_call;
    bool may_be_retry, discarded;

    Outbox outboxes[STREAM_COUNT];
} Channel;

enum { SIGNATURE_COLLECTIVE_BITS = 6, NOTES_AHEAD = 6 };

static inline uint32_t signature_of(Collective collective, int root) {
    return (uint32_t)root << SIGNATURE_COLLECTIVE_BITS | collective;
}

static inline void channel_begin(Channel *channel, uint32_t signature, uint32_t shape,
                                 bool numbered) {
    channel->repeats = collective_in(signature % ONLY(SIGNATURE_COLLECTIVE_BITS), ONE_WAY) &&
                       signature == channel->signature;
    channel->signature = signature;
    channel->shape = shape;
    channel->numbered = numbered;
}

/* Orders all calls: those without a number come before the next that has one. */
static inline uint64_t channel_epoch(const Channel *channel) {
    return 2 * channel->call + channel->numbered;
}

/* This rank reads no more of the open call. If it has heard from every peer in it, `met`. */
static inline void channel_finish(Channel *channel, bool met) {
    if (!channel->numbered)
        return;
    if (met)
        channel->settled = channel->call - 1;
    atomic_store_explicit(&channel->own->done, channel->call++, memory_order_release);
}

/* The peer `distance` further round. Starting from their own places, readers spread over writers.
 */
static inline int peer_after(const Channel *channel, int distance) {
    int peer = channel->rank + distance;
    return peer < channel->size ? peer : peer - channel->size;
}

/* Long messages go in about as many chunks as there are notes for them. */
static inline Cut channel_cut(const Channel *channel, size_t total, size_t wanted) {
    size_t most = channel->geometry.chunk_bytes, length = 8 << 10;
    if (wanted)
        return (Cut){total, wanted < most ? wanted : most};
    while (length < most && LATER_NOTES * length < total)
        length *= 2;
    return (Cut){total, length};
}

static inline unsigned slot_of(Stream stream, uint64_t call, uint32_t chunk) {
    unsigned queue = stream_queue(stream);
    return chunk ? queue + (call * 7 + chunk) % LATER_NOTES : call % queue;
}

static inline unsigned pair_slot(const Channel *channel, int reader, uint64_t number) {
    return ((uint64_t)reader * channel->pair_stride + number) % LONG_QUEUE;
}

static inline size_t slot_payload_bytes(const Channel *channel, Stream stream, unsigned slot) {
    return (slot < stream_queue(stream) ? channel->geometry.note_bytes : LINE_BYTES) - sizeof(Note);
}

static inline Note *note_at(const Channel *channel, Mailbox *mailbox, Stream stream,
                            unsigned slot) {
    size_t queue = stream_queue(stream), note_bytes = channel->geometry.note_bytes;
    size_t offset =
        slot < queue ? slot * note_bytes : queue * note_bytes + (slot - queue) * LINE_BYTES;
    return (Note *)((char *)mailbox + channel->geometry.notes_at[stream] + offset);
}

static inline bool note_has_stamp(const Note *note, uint64_t call, uint32_t chunk) {
    return atomic_load_explicit(&note->call, memory_order_acquire) == call &&
           LIKELY(atomic_load_explicit(&note->chunk, memory_order_acquire) == chunk);
}

static inline const char *note_data(const Channel *channel, const Note *note) {
    return note->line ? channel->segment + (size_t)note->line * LINE_BYTES : note->payload;
}

static inline ReadCosts *read_costs(const Channel *channel, Mailbox *reader, int writer) {
    return (ReadCosts *)((char *)reader + channel->geometry.costs_at) + writer;
}

static inline void channel_note_cost(const Channel *channel, int writer, int way, uint64_t ticks,
                                     size_t bytes) {
    _Atomic Cost *cost = &read_costs(channel, channel->own, writer)->of[way];
    atomic_store_explicit(
        cost, cost_update(atomic_load_explicit(cost, memory_order_relaxed), ticks, bytes),
        memory_order_relaxed);
}

/* The note's chunk, for a reader that is about to use it. `folds` says that it is on its way up. */
static inline const char *channel_take(const Channel *channel, int writer, const Note *note,
                                       bool folds) {
    const char *data = note_data(channel, note);
    (void)folds;
    TRACE_READ(channel, writer, note->bytes, folds);
    if (UNLIKELY(note->trial))
        channel_note_cost(channel, writer, note->trial - 1, pace_time_fetch(data, note->bytes),
                          note->bytes);
    return data;
}

/* Pair notes carry their epoch, since their stamps say nothing of the call. */
static inline uint32_t pair_signature(const Channel *channel) {
    uint32_t collective = channel->signature % ONLY(SIGNATURE_COLLECTIVE_BITS);
    return (uint32_t)channel_epoch(channel) << SIGNATURE_COLLECTIVE_BITS | collective;
}

/* `expected` is a guess at the length. The lines of a short payload are asked for along with the
 * stamp's, and then arrive with it instead of after it. */
static inline const Note *channel_look(Channel *channel, int writer, Stream stream, unsigned slot,
                                       uint64_t call, uint32_t chunk, size_t expected) {
    const Peer *peer = &channel->peers[writer];
    const Note *note = note_at(channel, peer->mailbox, stream, slot);
    assert(writer != channel->rank);
    TRACE_POLL(channel, writer, stream);
    size_t end =
        expected <= slot_payload_bytes(channel, stream, slot) ? sizeof(Note) + expected : 0;
    for (size_t line = LINE_BYTES; line < end; line += LINE_BYTES)
        __builtin_prefetch((const char *)note + line);
    if (LIKELY(note_has_stamp(note, call, chunk)))
        return note;
    Overflow *overflow = peer->overflow;
    if (UNLIKELY(overflow) && overflow->stream == stream &&
        note_has_stamp((Note *)overflow->note, call, chunk)) {
        overflow->was_read = true;
        return (Note *)overflow->note;
    }
    channel->awaited = (Awaited){writer, note, call, chunk, false};
    return NULL;
}

/* Another kind of call's note counts as missing, and stall.h takes it from there. */
static inline const Note *channel_refuse(Channel *channel, int writer, const Note *note) {
    channel->awaited = (Awaited){.peer = writer, .note = note, .refused = true};
    return NULL;
}

static inline const Note *channel_find(Channel *channel, int writer, Stream stream, uint32_t chunk,
                                       size_t expected) {
    const Note *note = channel_look(channel, writer, stream, slot_of(stream, channel->call, chunk),
                                    channel->call, chunk, expected);
    if (note && UNLIKELY(note->signature != channel->signature))
        return channel_refuse(channel, writer, note);
    if (note && channel->repeats && chunk == 0)
        __builtin_prefetch(note_at(channel, channel->peers[writer].mailbox, stream,
                                   slot_of(stream, channel->call + NOTES_AHEAD, 0)));
    return note;
}

/* This rank needs none of the open call's first `chunks` chunks any more. */
static inline void channel_acknowledge(Channel *channel, Cursor cursor, uint32_t chunks) {
    atomic_store_explicit(&channel->own->chunks_read[cursor], chunks, memory_order_release);
}

/* Before a call that has acknowledged chunks is finished. */
static inline void channel_forget_chunks(Channel *channel) {
    for (Cursor cursor = 0; cursor < CURSOR_COUNT; cursor++)
        channel_acknowledge(channel, cursor, 0);
}

static inline void channel_acknowledge_pair(Channel *channel, int writer, bool refused) {
    uint64_t number = ++channel->peers[writer].received;
    atomic_store_explicit(&channel->own->pair_acks[writer], 2 * number + refused,
                          memory_order_release);
}

/* The writer's next pair note. Any from a call that this rank has left is thrown away. */
static inline const Note *channel_find_pair(Channel *channel, int writer, size_t expected) {
    for (uint32_t signature = pair_signature(channel);;) {
        uint64_t number = channel->peers[writer].received + 1;
        const Note *note =
            channel_look(channel, writer, STREAM_PAIR, pair_slot(channel, channel->rank, number),
                         number, channel->rank, expected);
        if (!note || LIKELY(note->signature == signature))
            return note;
        uint32_t epoch_bits = -ONLY(SIGNATURE_COLLECTIVE_BITS);
        if ((int32_t)((note->signature & epoch_bits) - (signature & epoch_bits)) >= 0)
            return channel_refuse(channel, writer, note);
        channel->discarded = true;
        channel_acknowledge_pair(channel, writer, false);
    }
}
