#include "shim/data/blocks.h"

#include "base/memory.h"

#include <stdlib.h>

size_t blocks_total_bytes(const Blocks *blocks) {
    size_t count = 0;
    for (int block = 0; block < blocks->number; block++)
        count += blocks_count(blocks, block);
    return count ? count * blocks->layout->size : 0;
}

/* A receive side is packed too, so that what a call leaves alone is unpacked as it was. */
void blocks_pack(Blocks *blocks) {
    size_t table = ((size_t)blocks->number + 2) / 2 * 2 * sizeof(size_t);
    size_t *offsets = reallocate(NULL, table + blocks_total_bytes(blocks), 1);
    blocks->packed = (char *)offsets + table;
    offsets[0] = 0;
    for (int block = 0; block < blocks->number; block++) {
        Buffer buffer = blocks_at(blocks, block);
        buffer_read(&buffer, 0, buffer.bytes, blocks->packed + offsets[block]);
        offsets[block + 1] = offsets[block] + buffer.bytes;
    }
    blocks->offsets = offsets;
}

void blocks_unpack(Blocks *blocks, bool changed) {
    const size_t *offsets = blocks->offsets;
    blocks->offsets = NULL;
    for (int block = 0; changed && block < blocks->number; block++) {
        Buffer buffer = blocks_at(blocks, block);
        buffer_write(&buffer, 0, buffer.bytes, blocks->packed + offsets[block]);
    }
    free((void *)offsets);
}
