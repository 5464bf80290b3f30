/* Broadcast, gather and allgather. A reader follows the writer's note, so ranks with different
 * types or lengths need not agree on how a message is cut. */
#include "shim/shm/shm.h"

#include "shim/shm/direct.h"
#include "shim/shm/loan.h"
#include "shim/shm/stream.h"

/* Takes one chunk of a peer's message, if it has so many. Returns whether more follow. */
static inline bool take_chunk(Channel *channel, int peer, size_t chunk, const Buffer *target,
                              Attempt *attempt) {
    const Note *note = channel_await(channel, peer, target->bytes);
    if (note->flags & NOTE_LENT) {
        const char *address;
        memcpy(&address, note->payload, sizeof address);
        if (chunk == 0)
            loan_read(channel, peer, address, note->bytes, target, attempt);
        attempt->lent = true;
        return false;
    }
    Cut cut = stream_cut(note->bytes, 1);
    if (chunk < cut.chunks)
        attempt->truncated |= !buffer_write(target, chunk * cut.length, cut_length(&cut, chunk),
                                            stream_read(channel, peer, note, &cut, chunk));
    return chunk + 1 < cut.chunks;
}

/* For a rank that reads nothing in this round. */
static inline int give(Channel *channel, const Buffer *source, int reader) {
    Stream stream = {.source = source, .cut = stream_cut(source->bytes, 1), .reader = reader};
    stream_write(channel, &stream, SIZE_MAX);
    channel_finish(channel);
    return MPI_SUCCESS;
}

int shm_bcast(Channel *channel, const Buffer *buffer, int root) {
    if (root == channel->rank)
        return give(channel, buffer, EVERYONE);
    Attempt attempt = {0};
    for (size_t chunk = 0; take_chunk(channel, root, chunk, buffer, &attempt);)
        stream_acknowledge(channel, ++chunk);
    channel_finish(channel);
    return truncated_unless(!attempt.truncated);
}

/* The ring serves all readers with one more copy between them, so a loan pays among few only. */
static bool lend(Channel *channel, const Buffer *own) {
    if (own->bytes < DIRECT_FROM_BYTES || !channel->lends ||
        !direct_pays(own, (float)channel->size / (float)(channel->size - 1)))
        return false;
    char *data =
        memcpy(channel_claim(channel, sizeof own->address), &own->address, sizeof own->address);
    channel_post(channel, data, own->bytes, NOTE_LENT);
    return true;
}

static inline Attempt collect(Channel *channel, const Buffer *own, const Blocks *all, bool gives) {
    Attempt attempt = {.lent = gives && lend(channel, own)};
    Stream stream = {.source = own, .cut = stream_cut(own->bytes, 1), .reader = EVERYONE};
    Buffer kept = blocks_at(all, channel->rank);
    bool writes = gives && !attempt.lent, more = true;
    for (size_t chunk = 0; more; stream_acknowledge(channel, ++chunk)) {
        if (writes)
            stream_write(channel, &stream, stream_lead(&stream, chunk));
        /* While the chunk is in this cache, and the others' are on their way. */
        if (chunk < stream.cut.chunks)
            attempt.truncated |=
                !buffer_copy(&kept, own, chunk * stream.cut.length, cut_length(&stream.cut, chunk));
        more = chunk + 1 < stream.cut.chunks;
        for (int distance = 1; distance < channel->size; distance++) {
            int peer = peer_after(channel, distance);
            Buffer target = blocks_at(all, peer);
            more |= take_chunk(channel, peer, chunk, &target, &attempt);
        }
    }
    channel_finish(channel);
    return attempt;
}

int shm_gather(Channel *channel, const Buffer *own, const Blocks *all, int root) {
    if (root != EVERYONE && root != channel->rank)
        return give(channel, own, root);
    Attempt attempt;
    do
        attempt = collect(channel, own, all, root == EVERYONE);
    while (attempt.lent && !loan_settle(channel, &attempt));
    return truncated_unless(!attempt.truncated);
}
