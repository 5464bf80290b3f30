/* One side of a call: a buffer for each rank, or a single one. */
#pragma once

#include "shim/data/buffer.h"

typedef struct {
    int number; /* of blocks; if 0, this rank has no such side and the rest means nothing */
    bool wide;  /* the arrays hold MPI_Count and MPI_Aint, not int */
    char *base;
    const Typemap *map;
    int64_t count;                      /* of each block, without the arrays */
    const void *counts, *displacements; /* of a v-form */
    /* If not NULL, the blocks are plain bytes instead: these are their offsets from `base`, and the
     * offset of their end. */
    const size_t *offsets;
    const Buffer *buffers; /* or, if not NULL, these are the blocks */
    Store store;
} Blocks;

/* MPI_Count may be another type of the same width. */
typedef int64_t __attribute__((may_alias)) WideCount;

static inline int64_t blocks_count(const Blocks *blocks, int block) {
    if (!blocks->counts)
        return blocks->count;
    return blocks->wide ? ((const WideCount *)blocks->counts)[block]
                        : ((const int *)blocks->counts)[block];
}

static inline char *blocks_address(const Blocks *blocks, int block) {
    ptrdiff_t place = (ptrdiff_t)(block * blocks->count);
    if (blocks->displacements)
        place = blocks->wide ? ((const ptrdiff_t *)blocks->displacements)[block]
                             : ((const int *)blocks->displacements)[block];
    return address_plus(blocks->base, place * blocks->map->extent);
}

static inline Buffer buffer_between(const char *packed, const size_t *offsets) {
    return buffer_plain(packed + offsets[0], offsets[1] - offsets[0]);
}

static inline Buffer blocks_at(const Blocks *blocks, int block) {
    if (blocks->offsets)
        return buffer_between(blocks->base, blocks->offsets + block);
    Buffer buffer = blocks->buffers ? blocks->buffers[block]
                                    : buffer_of(blocks_address(blocks, block),
                                                blocks_count(blocks, block), blocks->map);
    buffer.store = blocks->store;
    return buffer;
}

/* The block for a peer, where a single block serves any peer. */
static inline Buffer blocks_for(const Blocks *blocks, int peer) {
    return blocks_at(blocks, blocks->number > 1 ? peer : 0);
}

static inline Blocks blocks_between(char *packed, const size_t *offsets, int number) {
    return (Blocks){.number = number, .base = packed, .offsets = offsets};
}

static inline Blocks blocks_listed(const Buffer *buffers, int number) {
    return (Blocks){.number = number, .buffers = buffers};
}

static inline Blocks blocks_of(Buffer buffer) {
    static const Typemap byte = {.size = 1, .extent = 1, .solid = true, .dense = true};
    const Typemap *map = buffer.map ? buffer.map : &byte;
    return (Blocks){.number = 1,
                    .base = buffer.address,
                    .map = map,
                    .count = (int64_t)(buffer.bytes / map->size)};
}

/* One block as a side of its own. */
static inline Blocks blocks_only(const Blocks *blocks, int block) {
    return (Blocks){.number = 1,
                    .base = blocks_address(blocks, block),
                    .map = blocks->map,
                    .count = blocks_count(blocks, block)};
}

static inline size_t blocks_total_bytes(const Blocks *blocks) {
    size_t bytes = 0;
    for (int block = 0; block < blocks->number; block++)
        bytes += blocks_at(blocks, block).bytes;
    return bytes;
}
