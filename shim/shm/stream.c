#include "shim/shm/stream.h"

#include "base/memory.h"

OUT_OF_LINE void stream_write_chunks(Channel *channel, Stream *stream, size_t end) {
    const Cut *cut = &stream->cut;
    size_t capacity = RING_BYTES / cut->stride;
    for (end = LESSER(end, cut->chunks); stream->written < end; stream->written++) {
        size_t chunk = stream->written;
        if (chunk == 0)
            channel_claim(channel, 0);
        if (chunk >= stream->acknowledged + capacity) {
            stream->acknowledged = chunk - capacity + 1;
            channel_await_readers(channel, stream->reader, stream->acknowledged);
        }
        char *data = channel_claim_ring(channel, cut->stride, cut->stride);
        channel_fill(data, stream->source, chunk * cut->length, cut_length(cut, chunk));
        if (chunk == 0)
            channel_post(channel, data, cut->bytes, 0);
        else
            atomic_store_explicit(&channel_note(channel, channel->rank)->ready, chunk + 1,
                                  memory_order_release);
    }
}
