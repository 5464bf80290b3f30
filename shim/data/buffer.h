/* Some elements in the program's memory, seen as the bytes that would be sent. */
#pragma once

#include "shim/data/layout.h"

#include <string.h>

typedef struct {
    char *address;
    size_t bytes;
    const Layout *layout; /* NULL if the bytes lie together at `address` */
} Buffer;

/* `base` may be MPI_BOTTOM, a null pointer, on which C allows no arithmetic. */
static inline char *address_plus(const void *base, MPI_Aint offset) {
    return (char *)((uintptr_t)base + (uintptr_t)offset); /* NOLINT(performance-no-int-to-ptr) */
}

static inline Buffer buffer_plain(const void *address, size_t bytes) {
    return (Buffer){.address = (char *)address, .bytes = bytes};
}

static inline Buffer buffer_of(const void *address, size_t count, const Layout *layout) {
    if (layout->dense || (layout->solid && count <= 1))
        return buffer_plain(address_plus(address, layout->run[0].offset), count * layout->size);
    return (Buffer){(char *)address, count * layout->size, layout};
}

/* One number is the commonest message. The C library moves it with a masked store, which the next
 * load cannot be served from. */
static inline void copy_bytes(void *to, const void *from, size_t bytes) {
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, bytes);
}

/* Copies bytes `offset` onward of a buffer with a layout, to or from `packed`. An opaque layout
 * allows whole elements only. */
void buffer_walk(const Buffer *buffer, size_t offset, size_t bytes, char *packed, bool to_packed);

static inline void buffer_read(const Buffer *buffer, size_t offset, size_t bytes, void *out) {
    if (bytes && buffer->layout)
        buffer_walk(buffer, offset, bytes, out, true);
    else if (bytes)
        copy_bytes(out, buffer->address + offset, bytes);
}

/* Writes what fits, and says whether that was all. */
static inline bool buffer_write(const Buffer *buffer, size_t offset, size_t bytes, const void *in) {
    size_t room = offset < buffer->bytes ? buffer->bytes - offset : 0;
    size_t taken = bytes < room ? bytes : room;
    if (taken && buffer->layout)
        buffer_walk(buffer, offset, taken, (char *)in, false);
    else if (taken)
        copy_bytes(buffer->address + offset, in, taken);
    return taken == bytes;
}

/* Copies the same stretch from one buffer to the other, as far as it fits. */
bool buffer_copy(const Buffer *to, const Buffer *from, size_t offset, size_t bytes);

/* Describes any number of bytes with an int. Give the type to bytes_type_free afterwards. */
MPI_Datatype bytes_type_create(size_t bytes, int *count);
void bytes_type_free(MPI_Datatype type);
