#include "shim/shm/allgather.h"

#include "base/memory.h"

void allgather_start(Allgather *gather, const Channel *channel, const NodeTask *task) {
    *gather = (Allgather){.own = blocks_at(task->send, 0), .all = task->receive, .distance = 1};
    gather->cut = channel_cut(channel, gather->own.bytes, task->chunk_bytes);
}

static bool allgather_has_written_all(const Allgather *gather) {
    return gather->written == cut_count(gather->cut);
}

/* The rank's own copy is made while the chunk is in its cache, and the others' are on their way. */
static bool allgather_write(Allgather *gather, Channel *channel, unsigned *faults) {
    uint32_t chunk = gather->written;
    if (!outbox_put_part(channel, chunk, (Readers){.number = EVERYONE}, &gather->own, gather->cut))
        return false;
    gather->written++;
    Buffer kept = blocks_at(gather->all, channel->rank);
    if (!buffer_copy(&kept, &gather->own, cut_offset(gather->cut, chunk),
                     cut_bytes(gather->cut, chunk)))
        *faults |= FAULT_TRUNCATED;
    return true;
}

static bool allgather_read(Allgather *gather, Channel *channel, unsigned *faults) {
    for (; gather->distance < channel->size; gather->distance++) {
        int writer = peer_after(channel, gather->distance);
        Buffer target = blocks_at(gather->all, writer);
        const Note *note = channel_find(channel, writer, STREAM_INPUT, 0, target.bytes);
        if (!note)
            return false;
        size_t offset = (size_t)gather->read * note->bytes, total = note->total;
        if (offset >= total)
            continue;
        if (gather->read)
            note = channel_find(channel, writer, STREAM_INPUT, gather->read, SIZE_MAX);
        if (!note)
            return false;
        if (!buffer_write(&target, offset, note->bytes, channel_take(channel, writer, note, false)))
            *faults |= FAULT_TRUNCATED;
        gather->has_more |= offset + note->bytes < total;
    }
    gather->has_read_all = !gather->has_more;
    gather->has_more = false;
    gather->distance = 1;
    channel_acknowledge(channel, CURSOR_INPUTS, ++gather->read);
    return true;
}

bool allgather_advance(Allgather *gather, Channel *channel, unsigned *faults) {
    for (bool moved = true; moved;) {
        moved = !allgather_has_written_all(gather) && allgather_write(gather, channel, faults);
        moved |= !gather->has_read_all && allgather_read(gather, channel, faults);
        if (gather->has_read_all && allgather_has_written_all(gather))
            return true;
    }
    return false;
}
