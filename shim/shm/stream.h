/* A message of any length in one round: it goes through the ring in chunks, which readers take
 * while the next are written. As it is one round whatever its length, ranks that do not read it, or
 * that expect another length, stay in step. */
#pragma once

#include "shim/shm/channel.h"

/* How a message is cut, which its readers work out again from its note. */
typedef struct {
    size_t bytes;
    size_t stride; /* a power of two */
    size_t length; /* of a chunk: the whole elements that fit in the stride */
    size_t chunks; /* at least 1 */
} Cut;

enum { CHUNK_MIN_BYTES = 8 << 10 };

static inline Cut stream_cut(size_t bytes, size_t element_bytes) {
    if (bytes <= CHUNK_MIN_BYTES)
        return (Cut){bytes, CHUNK_MIN_BYTES, bytes, 1};
    size_t stride = CHUNK_MIN_BYTES;
    while (stride < CELL_BYTES && 16 * stride < bytes)
        stride *= 2;
    size_t length = stride - stride % element_bytes;
    return (Cut){bytes, stride, length, (bytes + length - 1) / length};
}

static inline size_t cut_length(const Cut *cut, size_t chunk) {
    return chunk + 1 < cut->chunks ? cut->length : cut->bytes - chunk * cut->length;
}

typedef struct {
    const Buffer *source;
    Cut cut;
    int reader; /* or EVERYONE */
    size_t written;
    size_t acknowledged; /* chunks that the readers are known to have read */
} Stream;

void stream_write_chunks(Channel *channel, Stream *stream, size_t end);

/* Writes the chunks before `end` that are not yet written. */
static inline void stream_write(Channel *channel, Stream *stream, size_t end) {
    if (stream->cut.chunks > 1) {
        stream_write_chunks(channel, stream, end);
    } else if (!stream->written++) {
        char *data = channel_claim(channel, stream->cut.bytes);
        channel_fill(data, stream->source, 0, stream->cut.bytes);
        channel_post(channel, data, stream->cut.bytes, 0);
    }
}

/* How far to write before reading chunk `chunk` of the others' streams. When ranks share
 * processors, each writes all that it can before it has to wait. */
static inline size_t stream_lead(const Stream *stream, size_t chunk) {
    return chunk + (wait_crowded ? RING_BYTES / stream->cut.stride : 2);
}

static inline const char *stream_read(const Channel *channel, int peer, const Note *note,
                                      const Cut *cut, size_t chunk) {
    if (chunk == 0)
        return channel_data(channel, peer, note);
    for (unsigned tries = 0; atomic_load_explicit(&note->ready, memory_order_acquire) <= chunk;)
        wait_pause(&tries);
    return channel->boxes[peer]->ring +
           ((size_t)(note->start - 1) * LINE_BYTES + chunk * cut->stride) % RING_BYTES;
}

/* This rank has read so many chunks of every stream that it reads in this round. */
static inline void stream_acknowledge(Channel *channel, size_t chunks) {
    atomic_store_explicit(&channel->own->chunks_read, chunks, memory_order_release);
}
