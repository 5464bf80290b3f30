#include "shim/data/buffer.h"

#include "base/memory.h"

enum { BATCH_BYTES = 4 << 10 };

static void move_batch(const Buffer *to, size_t to_offset, const Buffer *from, size_t offset,
                       size_t bytes) {
    char batch[BATCH_BYTES];
    buffer_read(from, offset, bytes, batch);
    buffer_write(to, to_offset, bytes, batch);
}

/* A long row, as of a subarray, goes straight to its target. Short pieces are put together first,
 * since small stores would each have to win their line back. */
static void move_pieces(const Buffer *to, size_t to_offset, const Buffer *from, size_t offset,
                        size_t bytes, bool may_overlap) {
    for (size_t done = 0, length; done < bytes; done += length) {
        const char *row = NULL;
        if (from->map && !may_overlap)
            row = typemap_locate(from->map, from->address, offset + done, &length);
        bool is_long = row && length >= COPY_LONG_BYTES;
        length = LESSER(is_long ? length : BATCH_BYTES, bytes - done);
        if (is_long)
            buffer_write(to, to_offset + done, length, row);
        else
            move_batch(to, to_offset + done, from, offset + done, length);
    }
}

OUT_OF_LINE bool buffer_move(Buffer to, size_t to_offset, Buffer from, size_t offset, size_t bytes,
                             bool may_overlap) {
    size_t taken = buffer_clip(&to, to_offset, bytes);
    if (!taken)
        return !bytes;
    if (!to.map && !from.map)
        memmove(to.address + to_offset, from.address + offset, taken);
    else if (!to.map && to.store == STORE_PLAIN)
        buffer_read(&from, offset, taken, to.address + to_offset);
    else
        move_pieces(&to, to_offset, &from, offset, taken, may_overlap);
    return taken == bytes;
}
