/* Broadcast, gather and allgather. Each writer chooses between a stream and a direct read, and its
 * note tells its readers, so ranks with different types or lengths need not agree. */
#include "shim/shm/shm.h"

#include "shim/shm/direct.h"
#include "shim/shm/stream.h"
#include "topo/memory.h"

static bool goes_direct(const Buffer *source) {
    return direct_allowed && !source->layout && source->bytes >= DIRECT_FROM_BYTES;
}

static void post_address(Channel *channel, const Buffer *source) {
    char *data = channel_claim(channel, sizeof source->address);
    memcpy(data, &source->address, sizeof source->address);
    channel_post(channel, data, source->bytes, NOTE_DIRECT);
}

/* Takes one chunk of a peer's message, if it has so many. Returns whether more follow. */
static inline bool take_chunk(Channel *channel, int peer, size_t chunk, const Buffer *target,
                              int *error) {
    const Note *note = channel_await(channel, peer);
    if (note->flags & NOTE_DIRECT) {
        const char *address;
        memcpy(&address, note->payload, sizeof address);
        if (chunk == 0)
            *error = first_error(
                *error, direct_read(channel->boxes[peer]->pid, address, note->bytes, target, 0));
        return false;
    }
    Cut cut = stream_cut(note->bytes, 1);
    if (chunk < cut.chunks && !buffer_write(target, chunk * cut.length, cut_length(&cut, chunk),
                                            stream_read(channel, peer, note, &cut, chunk)))
        *error = MPI_ERR_TRUNCATE;
    return chunk + 1 < cut.chunks;
}

/* For a rank that reads nothing in this round. */
static inline void give(Channel *channel, const Buffer *source, int reader, bool direct) {
    if (direct) {
        post_address(channel, source);
        channel_await_readers(channel, reader, UINT64_MAX);
    } else {
        Stream stream = {.source = source, .cut = stream_cut(source->bytes, 1), .reader = reader};
        stream_write(channel, &stream, SIZE_MAX);
    }
    channel_finish(channel);
}

int shm_bcast(Channel *channel, const Buffer *buffer, int root) {
    int error = MPI_SUCCESS;
    if (root == channel->rank) {
        give(channel, buffer, EVERYONE, goes_direct(buffer));
        return error;
    }
    for (size_t chunk = 0; take_chunk(channel, root, chunk, buffer, &error);)
        stream_acknowledge(channel, ++chunk);
    channel_finish(channel);
    return error;
}

int shm_gather(Channel *channel, const Buffer *own, const Blocks *all, int root) {
    int error = MPI_SUCCESS;
    if (root != EVERYONE && root != channel->rank) {
        give(channel, own, root, goes_direct(own));
        return error;
    }
    bool direct = root == EVERYONE && goes_direct(own), more = true;
    Stream stream = {.source = own, .cut = stream_cut(own->bytes, 1), .reader = EVERYONE};
    Buffer kept = blocks_at(all, channel->rank);
    if (direct)
        post_address(channel, own);
    for (size_t chunk = 0; more; stream_acknowledge(channel, ++chunk)) {
        if (root == EVERYONE && !direct)
            stream_write(channel, &stream, stream_lead(&stream, chunk));
        /* While the chunk is in this cache, and the others' are on their way. */
        if (chunk < stream.cut.chunks &&
            !buffer_copy(&kept, own, chunk * stream.cut.length, cut_length(&stream.cut, chunk)))
            error = MPI_ERR_TRUNCATE;
        more = chunk + 1 < stream.cut.chunks;
        for (int distance = 1; distance < channel->size; distance++) {
            int peer = peer_after(channel, distance);
            Buffer target = blocks_at(all, peer);
            more |= take_chunk(channel, peer, chunk, &target, &error);
        }
    }
    channel_finish(channel);
    if (direct)
        channel_await_all(channel, channel->round - 1);
    return error;
}
