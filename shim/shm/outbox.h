/* The writer's side of a channel: reserve room for a chunk, fill it, and post it. */
#pragma once

#include "shim/data/buffer.h"
#include "shim/shm/ring.h"

typedef struct {
    Note *note; /* NULL if there is no room yet */
    char *data;
} Draft;

/* A draft that is being written. */
typedef struct {
    Buffer room;
    Pace *trial; /* NULL unless it is timed */
    uint64_t start;
} Filling;

Draft outbox_make_room(Channel *channel, Stream stream, unsigned slot, Posting posting,
                       size_t bytes, size_t total);
void outbox_send_overflow(Channel *channel, Note *note, Readers readers);

/* Between these two, write the draft's chunk through `room`. */
Filling outbox_begin_filling(Channel *channel, Draft draft, Readers readers, size_t bytes);
void outbox_end_filling(Draft draft, const Filling *filling);
void outbox_fill_long(Channel *channel, Draft draft, Readers readers, Buffer source, size_t offset,
                      size_t bytes);

/* A first note may be read again until its call ends. */
static inline void outbox_occupy(Channel *channel, Stream stream, unsigned slot, Posting posting) {
    if (stream != STREAM_PAIR && slot < stream_queue(stream))
        posting.mark = UINT64_MAX;
    channel->outboxes[stream].notes[slot] = posting;
}

static inline Draft outbox_reserve_slot(Channel *channel, Stream stream, unsigned slot,
                                        Posting posting, size_t bytes, size_t total) {
    assert(bytes <= channel->geometry.chunk_bytes);
    if (UNLIKELY(!posting_is_known_read(channel, &channel->outboxes[stream].notes[slot]) ||
                 bytes > slot_payload_bytes(channel, stream, slot)))
        return outbox_make_room(channel, stream, slot, posting, bytes, total);
    outbox_occupy(channel, stream, slot, posting);
    Note *note = note_at(channel, channel->own, stream, slot);
    return (Draft){note, note->payload};
}

static inline Draft outbox_reserve(Channel *channel, Stream stream, uint32_t chunk, Readers readers,
                                   size_t bytes, size_t total) {
    return outbox_reserve_slot(channel, stream, slot_of(stream, channel->call, chunk),
                               (Posting){readers, channel->call, chunk + 1}, bytes, total);
}

static inline Draft outbox_reserve_pair(Channel *channel, int reader, size_t bytes, size_t total) {
    uint64_t number = channel->peers[reader].sent + 1;
    return outbox_reserve_slot(channel, STREAM_PAIR, pair_slot(channel, reader, number),
                               (Posting){{.number = reader}, channel->call, number}, bytes, total);
}

static inline void outbox_fill(Channel *channel, Draft draft, Readers readers, const Buffer *source,
                               size_t offset, size_t bytes) {
    if (UNLIKELY(source->map || bytes >= COPY_LONG_BYTES)) {
        outbox_fill_long(channel, draft, readers, *source, offset, bytes);
        return;
    }
    buffer_read(source, offset, bytes, draft.data);
    draft.note->trial = 0;
}

static inline void outbox_stamp(Channel *channel, Draft draft, Readers readers, uint64_t call,
                                uint32_t chunk, uint32_t signature, size_t bytes, size_t total) {
    Note *note = draft.note;
    note->signature = signature;
    note->total = total;
    note->bytes = bytes;
    note->line = draft.data == note->payload ? 0 : (draft.data - channel->segment) / LINE_BYTES;
    atomic_store_explicit(&note->chunk, chunk, memory_order_release);
    atomic_store_explicit(&note->call, call, memory_order_release);
    /* Its last readers still share the line of a coming note. Winning it back takes no time now. */
    prefetch_to_write(address_plus(note, 2 * (ptrdiff_t)channel->geometry.note_bytes));
    if (UNLIKELY((uintptr_t)note - (uintptr_t)channel->own >= channel->geometry.mailbox_bytes))
        outbox_send_overflow(channel, note, readers);
}

static inline void outbox_post(Channel *channel, Draft draft, uint32_t chunk, Readers readers,
                               size_t bytes, size_t total) {
    outbox_stamp(channel, draft, readers, channel->call, chunk, channel->signature, bytes, total);
}

static inline void outbox_post_pair(Channel *channel, Draft draft, int reader, size_t bytes,
                                    size_t total) {
    outbox_stamp(channel, draft, (Readers){.number = reader}, ++channel->peers[reader].sent, reader,
                 pair_signature(channel), bytes, total);
}

/* Reserves, fills and posts one chunk of a message of `total` bytes. False if there is no room. */
static inline bool outbox_put(Channel *channel, Stream stream, uint32_t chunk, Readers readers,
                              const Buffer *source, size_t offset, size_t bytes, size_t total) {
    Draft draft = outbox_reserve(channel, stream, chunk, readers, bytes, total);
    if (!draft.note)
        return false;
    outbox_fill(channel, draft, readers, source, offset, bytes);
    outbox_post(channel, draft, chunk, readers, bytes, total);
    return true;
}

static inline bool outbox_put_part(Channel *channel, uint32_t chunk, Readers readers,
                                   const Buffer *source, Cut cut) {
    return outbox_put(channel, STREAM_INPUT, chunk, readers, source, cut_offset(cut, chunk),
                      cut_bytes(cut, chunk), cut.bytes);
}

static inline bool outbox_put_pair(Channel *channel, int reader, const Buffer *source,
                                   size_t offset, size_t bytes) {
    Draft draft = outbox_reserve_pair(channel, reader, bytes, source->bytes);
    if (!draft.note)
        return false;
    outbox_fill(channel, draft, (Readers){.number = reader}, source, offset, bytes);
    outbox_post_pair(channel, draft, reader, bytes, source->bytes);
    return true;
}

/* Posts a chunk of another's note again, and returns its data; NULL if there is no room. */
static inline const char *outbox_relay(Channel *channel, Stream stream, uint32_t chunk,
                                       Readers readers, int writer, const Note *note) {
    Draft draft = outbox_reserve(channel, stream, chunk, readers, note->bytes, note->total);
    if (!draft.note)
        return NULL;
    Buffer data = buffer_plain(channel_take(channel, writer, note, false), note->bytes);
    outbox_fill(channel, draft, readers, &data, 0, data.bytes);
    outbox_post(channel, draft, chunk, readers, data.bytes, note->total);
    return data.address;
}
