/* Some elements in the program's memory, seen as the bytes that would be sent. */
#pragma once

#include "shim/data/copy.h"
#include "shim/data/typemap.h"

typedef struct {
    char *address;
    size_t bytes;
    const Typemap *map; /* NULL if the bytes lie together at `address` */
    /* The Store to write it with, if they do. A narrower field would stall each copy of this. */
    size_t store;
} Buffer;

static inline Buffer buffer_plain(const void *address, size_t bytes) {
    return (Buffer){.address = (char *)address, .bytes = bytes};
}

static inline Buffer buffer_of(const void *address, size_t count, const Typemap *map) {
    if (map->dense || (map->solid && count <= 1))
        return buffer_plain(address_plus(address, map->offset), count * map->size);
    return (Buffer){(char *)address, count * map->size, .map = map};
}

/* `bytes` from `offset`, which is between two elements. */
static inline Buffer buffer_part(const Buffer *buffer, size_t offset, size_t bytes) {
    const Typemap *map = buffer->map;
    ptrdiff_t distance = map ? (ptrdiff_t)(offset / map->size) * map->extent : (ptrdiff_t)offset;
    return (Buffer){address_plus(buffer->address, distance), bytes, map, buffer->store};
}

/* How many of `bytes` from `offset` the buffer has. */
static inline size_t buffer_clip(const Buffer *buffer, size_t offset, size_t bytes) {
    size_t room = offset < buffer->bytes ? buffer->bytes - offset : 0;
    return bytes < room ? bytes : room;
}

static inline void buffer_read(const Buffer *buffer, size_t offset, size_t bytes, void *out) {
    if (bytes && buffer->map)
        typemap_walk(buffer->map, buffer->address, offset, bytes, out, true);
    else if (bytes)
        copy_bytes(out, buffer->address + offset, bytes);
}

/* Writes what fits, and says whether that was all. */
static inline bool buffer_write(const Buffer *buffer, size_t offset, size_t bytes, const void *in) {
    size_t taken = buffer_clip(buffer, offset, bytes);
    if (taken && buffer->map)
        typemap_walk(buffer->map, buffer->address, offset, taken, (char *)in, false);
    else if (taken)
        copy_stored(buffer->address + offset, in, taken, buffer->store);
    return taken == bytes;
}

/* Copies `bytes` from `offset` in one buffer to `to_offset` in another, as far as they fit. Where
 * they overlap, the bytes must move down. */
bool buffer_move(Buffer to, size_t to_offset, Buffer from, size_t offset, size_t bytes,
                 bool may_overlap);

/* Copies the same stretch from one buffer to the other, as far as it fits. */
static inline bool buffer_copy(const Buffer *to, const Buffer *from, size_t offset, size_t bytes) {
    if (to->address == from->address && to->map == from->map)
        return true;
    if (!from->map)
        return buffer_write(to, offset, bytes, address_plus(from->address, (ptrdiff_t)offset));
    return buffer_move(*to, offset, *from, offset, bytes, false);
}
