/* Packing and unpacking by a typemap, from any offset. */
#include "shim/data/typemap.h"

#include "base/memory.h"
#include "shim/data/copy.h"

/* Small elements go across in batches that stay in the cache while each of their blocks is done. */
enum { BATCH_BYTES = 32 << 10, BATCH_MIN_ELEMENTS = 4, ACROSS_MAX_BLOCK_BYTES = 32 };

/* Pieces at regular distances on one side of a copy. */
typedef struct {
    char *start;
    ptrdiff_t stride;
} Strided;

static inline __attribute__((always_inline)) void copy_each(Strided to, Strided from, size_t bytes,
                                                            size_t count) {
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        memcpy(to.start + i * to.stride, from.start + i * from.stride, bytes);
}

/* With a constant size, a piece is a move or two instead of a call. */
static inline __attribute__((always_inline)) void
copy_pieces(Strided spread, Strided packed, size_t bytes, size_t count, bool pack) {
    Strided to = pack ? packed : spread, from = pack ? spread : packed;
    if (bytes == 8)
        copy_each(to, from, 8, count);
    else if (bytes == 4)
        copy_each(to, from, 4, count);
    else if (bytes == 16)
        copy_each(to, from, 16, count);
    else if (bytes == 12)
        copy_each(to, from, 12, count);
    else if (bytes == 32)
        copy_each(to, from, 32, count);
    else
        copy_each(to, from, bytes, count);
}

static inline void copy_piece(char *spread, char *packed, size_t bytes, bool pack) {
    copy_bytes(pack ? packed : spread, pack ? spread : packed, bytes);
}

/* Bytes `offset` to `end` of an element whose plain blocks are evenly spaced. */
static void walk_even(const Typemap *map, char *element, size_t offset, size_t end, char *packed,
                      bool pack) {
    size_t each = map->block_bytes;
    while (offset < end) {
        size_t skip = offset % each, bytes = LESSER(each - skip, end - offset);
        size_t count = bytes == each ? (end - offset) / each : 1;
        char *block = address_plus(element, map->offset + (ptrdiff_t)(offset / each) * map->stride);
        copy_pieces((Strided){block + skip, map->stride}, (Strided){packed, (ptrdiff_t)bytes},
                    bytes, count, pack);
        offset += bytes * count;
        packed += bytes * count;
    }
}

static size_t block_at(const Typemap *map, size_t offset) {
    if (!map->ends)
        return offset / map->block_bytes;
    size_t low = 0, high = offset ? map->blocks - 1 : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (map->ends[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline size_t block_end(const Typemap *map, size_t block) {
    return map->ends ? map->ends[block] : (block + 1) * map->block_bytes;
}

static inline ptrdiff_t block_place(const Typemap *map, size_t block) {
    return map->places ? map->places[block] : map->offset + (ptrdiff_t)block * map->stride;
}

/* Bytes `offset` to `end` of any element. */
static void walk_element(const Typemap *map, char *element, size_t offset, size_t end, char *packed,
                         bool pack) {
    if (!map->inner && !map->ends) {
        walk_even(map, element, offset, end, packed, pack);
        return;
    }
    size_t block = block_at(map, offset), skip = offset - (block ? block_end(map, block - 1) : 0);
    for (; offset < end; block++, skip = 0) {
        size_t bytes = LESSER(block_end(map, block), end) - offset;
        char *start = address_plus(element, block_place(map, block));
        if (map->inner)
            typemap_walk(map->inner + (map->inner_for_each ? block : 0), start, skip, bytes, packed,
                         pack);
        else
            copy_piece(start + skip, packed, bytes, pack);
        offset += bytes;
        packed += bytes;
    }
}

/* Many elements go block by block across all of them, which makes the inner loop long. */
static void walk_across(const Typemap *map, char *first, size_t count, char *packed, bool pack) {
    for (size_t block = 0, start = 0; block < map->blocks; start = block_end(map, block++))
        copy_pieces((Strided){address_plus(first, block_place(map, block)), map->extent},
                    (Strided){packed + start, (ptrdiff_t)map->size}, block_end(map, block) - start,
                    count, pack);
}

static bool goes_across(const Typemap *map) {
    bool interleaved = map->extent > 0 && (size_t)map->extent < map->size;
    bool short_blocks = map->size <= map->blocks * ACROSS_MAX_BLOCK_BYTES && map->size <= 512;
    return !map->inner && (map->solid || short_blocks || interleaved);
}

OUT_OF_LINE void typemap_walk(const Typemap *map, char *address, size_t offset, size_t bytes,
                              char *packed, bool to_packed) {
    if (map->dense) {
        copy_piece(address_plus(address, map->offset + (ptrdiff_t)offset), packed, bytes,
                   to_packed);
        return;
    }
    size_t size = map->size, skip = offset % size, taken;
    char *element = address_plus(address, (ptrdiff_t)(offset / size) * map->extent);
    size_t batch = goes_across(map) ? BATCH_BYTES / size : 0;
    for (; bytes; bytes -= taken, packed += taken, skip = 0) {
        size_t count = batch && !skip ? LESSER(batch, bytes / size) : 0;
        if (count >= BATCH_MIN_ELEMENTS) {
            taken = count * size;
            walk_across(map, element, count, packed, to_packed);
        } else {
            count = 1;
            taken = LESSER(size - skip, bytes);
            walk_element(map, element, skip, skip + taken, packed, to_packed);
        }
        element = address_plus(element, (ptrdiff_t)count * map->extent);
    }
}

char *typemap_locate(const Typemap *map, char *address, size_t offset, size_t *together) {
    size_t most = SIZE_MAX;
    while (map && !map->dense) {
        size_t inside = offset % map->size, block = block_at(map, inside);
        address = address_plus(address, (ptrdiff_t)(offset / map->size) * map->extent +
                                            block_place(map, block));
        offset = inside - (block ? block_end(map, block - 1) : 0);
        most = LESSER(most, block_end(map, block) - inside);
        map = map->inner ? map->inner + (map->inner_for_each ? block : 0) : NULL;
    }
    *together = most;
    return address_plus(address, (map ? map->offset : 0) + (ptrdiff_t)offset);
}
