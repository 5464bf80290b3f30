#include "shim/shm/outbox.h"

#include "base/clock.h"
#include "base/memory.h"
#include "shim/shm/arena.h"
#include "shim/shm/stall.h"

#include <stdlib.h>

/* The stream's shared ring, locked; NULL if it has none. It looks for one once in a call. */
static RingState *lock_shared_ring(Channel *channel, Stream stream) {
    Outbox *outbox = &channel->outboxes[stream];
    if (outbox->shared) {
        lock_take(&outbox->shared->lock);
        if (outbox->shared->channel == channel && outbox->shared->stream == stream)
            return outbox->shared;
        lock_give(&outbox->shared->lock);
    } else if (outbox->asked_in == channel->call && channel->numbered) {
        return NULL;
    }
    outbox->asked_in = channel->call;
    outbox->shared = arena_lock_ring(channel->arena, channel, stream);
    return outbox->shared;
}

/* The stream's own ring holds one chunk at least, so no communicator depends on another. */
static char *claim(Channel *channel, Stream stream, const Posting *posting, size_t bytes) {
    Outbox *outbox = &channel->outboxes[stream];
    RingState *shared = lock_shared_ring(channel, stream);
    if (shared) {
        char *data = ring_claim(shared, channel, stream, posting, bytes);
        lock_give(&shared->lock);
        return data;
    }
    if (!outbox->own) {
        outbox->own = allocate(1, sizeof(RingState));
        outbox->own->base = (char *)channel->own + channel->geometry.ring_at[stream];
        outbox->own->bytes = channel->geometry.chunk_bytes;
    }
    return ring_claim(outbox->own, channel, stream, posting, bytes);
}

static Draft draft_overflow(Channel *channel, Stream stream, size_t bytes, size_t total) {
    size_t cost = bytes + OVERFLOW_ENVELOPE_BYTES;
    if (bytes != total || bytes > OVERFLOW_MAX_BYTES || cost > channel->overflow_credit)
        return (Draft){0};
    channel->overflow_credit -= cost;
    Overflow *overflow = overflow_create(bytes);
    overflow->stream = stream;
    Note *note = (Note *)overflow->note;
    return (Draft){note, note->payload};
}

OUT_OF_LINE Draft outbox_make_room(Channel *channel, Stream stream, unsigned slot, Posting posting,
                                   size_t bytes, size_t total) {
    Note *note = note_at(channel, channel->own, stream, slot);
    char *data = NULL;
    if (posting_is_read(channel, stream, &channel->outboxes[stream].notes[slot]))
        data = bytes <= slot_payload_bytes(channel, stream, slot)
                   ? note->payload
                   : claim(channel, stream, &posting, bytes);
    if (!data)
        return draft_overflow(channel, stream, bytes, total);
    outbox_occupy(channel, stream, slot, posting);
    channel->overflow_credit = channel->overflow_total = 0;
    return (Draft){note, data};
}

OUT_OF_LINE void outbox_send_overflow(Channel *channel, Note *note, Readers readers) {
    Overflow *overflow = (Overflow *)((char *)note - offsetof(Overflow, note));
    atomic_store(&channel->own->overflow_call, channel->call);
    for (int i = 0; i < reader_count(channel, readers); i++)
        channel->send_overflow(channel->context, reader_at(channel, readers, i), overflow,
                               overflow_bytes(note->bytes));
    free(overflow);
}

Filling outbox_begin_filling(Channel *channel, Draft draft, Readers readers, size_t bytes) {
    Filling filling = {.room = {draft.data, bytes, .store = STORE_OWNING}};
    if (bytes < PACE_FROM_BYTES || channel->size == 1)
        return filling;
    Peer *reader = &channel->peers[reader_at(channel, readers, 0)];
    bool is_trial;
    filling.room.store =
        pace_next(&reader->pace, read_costs(channel, reader->mailbox, channel->rank), &is_trial);
    if (is_trial) {
        filling.trial = &reader->pace;
        filling.start = clock_ticks_in_order();
    }
    return filling;
}

void outbox_end_filling(Draft draft, const Filling *filling) {
    Store store = filling->room.store;
    copy_finish(store);
    if (filling->trial) {
        Cost *cost = &filling->trial->write[store];
        *cost = cost_update(*cost, clock_ticks_in_order() - filling->start, filling->room.bytes);
    }
    draft.note->trial = filling->trial ? store + 1 : 0;
}

OUT_OF_LINE void outbox_fill_long(Channel *channel, Draft draft, Readers readers, Buffer source,
                                  size_t offset, size_t bytes) {
    Filling filling = outbox_begin_filling(channel, draft, readers, bytes);
    if (source.map)
        buffer_move(filling.room, 0, source, offset, bytes, false);
    else
        copy_stored(draft.data, source.address + offset, bytes, filling.room.store);
    outbox_end_filling(draft, &filling);
}
