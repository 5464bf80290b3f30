#include "shim/data/buffer.h"

#include "base/memory.h"

enum { BATCH_BYTES = 4 << 10 };

OUT_OF_LINE bool buffer_move(Buffer to, size_t to_offset, Buffer from, size_t offset,
                             size_t bytes) {
    size_t taken = buffer_clip(&to, to_offset, bytes);
    if (!taken)
        return !bytes;
    if (!to.map && !from.map) {
        memmove(to.address + to_offset, from.address + offset, taken);
    } else if (!to.map && to.store == STORE_PLAIN) {
        buffer_read(&from, offset, taken, to.address + to_offset);
    } else {
        char batch[BATCH_BYTES];
        for (size_t done = 0; done < taken; done += sizeof batch) {
            size_t length = LESSER(sizeof batch, taken - done);
            buffer_read(&from, offset + done, length, batch);
            buffer_write(&to, to_offset + done, length, batch);
        }
    }
    return taken == bytes;
}
