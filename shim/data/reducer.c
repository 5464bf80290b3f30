#include "shim/data/reducer.h"

#include "base/memory.h"

#include <assert.h>
#include <stdalign.h>

/* The stack's tiles, which stay in the first-level cache. */
enum { TILES_BYTES = 6 << 10 };

/* Operand i of the stack lives in tile i once it is a result. The last fold alone writes `out`. */
static void fold_tile(Kernel *kernel, const Fold *fold, size_t offset, size_t bytes, char *tiles,
                      size_t tile_bytes) {
    const char *stack[FOLD_MAX_DEPTH];
    int depth = 0;
    bool writes_directly = !fold->out.map && fold->out.store != STORE_STREAMING;
    for (int term = 0; term < fold->count; term++) {
        if (term != fold->own_term) {
            stack[depth] = fold->packed[term] + offset;
        } else if (!fold->own.map) {
            stack[depth] = fold->own.address + offset;
        } else {
            stack[depth] = tiles + depth * tile_bytes;
            buffer_read(&fold->own, offset, bytes, tiles + depth * tile_bytes);
        }
        for (int merges = fold->terms[term].merges; merges > 0; merges--, depth--) {
            assert(depth > 0);
            bool is_last = term == fold->count - 1 && merges == 1;
            char *result = tiles + (depth - 1) * tile_bytes;
            if (is_last && writes_directly)
                result = fold->out.address + offset;
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): both have been pushed. */
            kernel(result, stack[depth - 1], stack[depth], bytes);
            stack[depth - 1] = result;
        }
        depth++;
    }
    if (!writes_directly)
        buffer_write(&fold->out, offset, bytes, tiles);
}

OUT_OF_LINE static void fold_by_kernel(const Reducer *reducer, const Fold *fold) {
    alignas(64) char tiles[TILES_BYTES];
    size_t bytes = fold->own.bytes;
    size_t tile_bytes = TILES_BYTES / GREATER(fold_depth(fold), 1) & -(size_t)64;
    size_t length = bytes <= tile_bytes ? bytes : tile_bytes - tile_bytes % reducer->element_bytes;
    for (size_t offset = 0; offset < bytes; offset += length)
        fold_tile(reducer->kernel, fold, offset, LESSER(length, bytes - offset), tiles, tile_bytes);
}

OUT_OF_LINE void reducer_fold_terms(Reducer *reducer, const Fold *fold) {
    assert(fold->count >= 2);
    if (reducer->kernel)
        fold_by_kernel(reducer, fold);
    else if (fold->own.bytes)
        reducer->fold_by_library(reducer, fold);
}
