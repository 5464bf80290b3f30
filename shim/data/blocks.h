/* One side of a call: a buffer for each rank, or a single one. */
#pragma once

#include "shim/data/buffer.h"

typedef struct {
    int number; /* of blocks; if 0, this rank has no such side and the rest means nothing */
    bool wide;  /* the arrays hold MPI_Count and MPI_Aint, not int */
    char *base;
    const Layout *layout;
    MPI_Count count;                    /* of each block, without the arrays */
    const void *counts, *displacements; /* of a v-form */
    /* If not NULL, the blocks are plain bytes instead: these are their offsets from `packed`, and
     * the offset of their end. */
    const size_t *offsets;
    char *packed;
} Blocks;

static inline MPI_Count blocks_count(const Blocks *blocks, int block) {
    if (!blocks->counts)
        return blocks->count;
    return blocks->wide ? ((const MPI_Count *)blocks->counts)[block]
                        : ((const int *)blocks->counts)[block];
}

static inline char *blocks_address(const Blocks *blocks, int block) {
    MPI_Aint place = !blocks->displacements ? (MPI_Aint)(block * blocks->count)
                     : blocks->wide         ? ((const MPI_Aint *)blocks->displacements)[block]
                                            : ((const int *)blocks->displacements)[block];
    return address_plus(blocks->base, place * blocks->layout->extent);
}

static inline Buffer blocks_at(const Blocks *blocks, int block) {
    const size_t *offsets = blocks->offsets;
    if (offsets)
        return buffer_plain(blocks->packed + offsets[block], offsets[block + 1] - offsets[block]);
    return buffer_of(blocks_address(blocks, block), blocks_count(blocks, block), blocks->layout);
}

static inline Blocks blocks_between(char *packed, const size_t *offsets, int number) {
    return (Blocks){.number = number, .offsets = offsets, .packed = packed};
}

/* One block as a side of its own. */
static inline Blocks blocks_only(const Blocks *blocks, int block) {
    return (Blocks){.number = 1,
                    .base = blocks_address(blocks, block),
                    .layout = blocks->layout,
                    .count = blocks_count(blocks, block)};
}

size_t blocks_total_bytes(const Blocks *blocks);

/* From now on blocks_at answers from a packed copy. */
void blocks_pack(Blocks *blocks);

/* Drops the copy, after unpacking it if `changed`. */
void blocks_unpack(Blocks *blocks, bool changed);

/* Makes the blocks fit for use at any offset; with `plain`, also free of any layout. With `apart`,
 * they no longer change when the program's memory does. */
static inline void blocks_open(Blocks *blocks, bool plain, bool apart) {
    if (!blocks->number)
        return;
    const Layout *layout = blocks->layout;
    bool together = layout->dense || (layout->solid && !blocks->counts && blocks->count <= 1);
    if (apart || (!together && (plain || layout->opaque)))
        blocks_pack(blocks);
}

static inline void blocks_close(Blocks *blocks, bool changed) {
    if (blocks->number && blocks->offsets)
        blocks_unpack(blocks, changed);
}
