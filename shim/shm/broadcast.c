#include "shim/shm/broadcast.h"

#include "base/memory.h"

void broadcast_start(Broadcast *broadcast, const Channel *channel, const NodeTask *task) {
    bool is_root = task->root == channel->rank;
    *broadcast = (Broadcast){.buffer = blocks_at(is_root ? task->send : task->receive, 0),
                             .source = is_root ? -1 : task->root,
                             .readers = {.number = EVERYONE}};
    broadcast->cut = channel_cut(channel, broadcast->buffer.bytes, task->chunk_bytes);
    if (task->algorithm == SHM_TREE) {
        const Role *role = &task->roles->under[task->root];
        broadcast->source = role->parent;
        broadcast->relays = role->child_count > 0;
        broadcast->readers = (Readers){role->children, role->child_count, CURSOR_INPUTS};
    }
}

static bool broadcast_write(Broadcast *broadcast, Channel *channel) {
    for (; broadcast->chunk < cut_count(broadcast->cut); broadcast->chunk++)
        if (!outbox_put_part(channel, broadcast->chunk, broadcast->readers, &broadcast->buffer,
                             broadcast->cut))
            return false;
    return true;
}

static bool broadcast_read(Broadcast *broadcast, Channel *channel, unsigned *faults) {
    const Buffer *buffer = &broadcast->buffer;
    for (;;) {
        const Note *note =
            channel_find(channel, broadcast->source, STREAM_INPUT, broadcast->chunk, buffer->bytes);
        if (!note)
            return false;
        size_t bytes = note->bytes, total = note->total;
        const char *data = broadcast->relays
                               ? outbox_relay(channel, STREAM_INPUT, broadcast->chunk,
                                              broadcast->readers, broadcast->source, note)
                               : channel_take(channel, broadcast->source, note, false);
        if (!data)
            return false;
        buffer_write(buffer, broadcast->offset, bytes, data);
        broadcast->offset += bytes;
        if (broadcast->offset == total) {
            if (total != buffer->bytes)
                *faults |= total > buffer->bytes ? FAULT_TRUNCATED : FAULT_SHORT;
            return true;
        }
        channel_acknowledge(channel, CURSOR_INPUTS, ++broadcast->chunk);
    }
}

bool broadcast_advance(Broadcast *broadcast, Channel *channel, unsigned *faults) {
    return broadcast->source < 0 ? broadcast_write(broadcast, channel)
                                 : broadcast_read(broadcast, channel, faults);
}
