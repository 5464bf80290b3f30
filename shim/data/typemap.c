#include "shim/data/typemap.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

Typemap typemap_plain(ptrdiff_t offset, size_t bytes) {
    return (Typemap){.size = bytes,
                     .extent = (ptrdiff_t)bytes,
                     .solid = true,
                     .dense = true,
                     .blocks = 1,
                     .offset = offset,
                     .block_bytes = bytes};
}

static void *copy_of(const void *array, size_t count, size_t size) {
    return array ? memcpy(reallocate(NULL, count, size), array, count * size) : NULL;
}

static bool lie_together(const Typemap *map, size_t elements) {
    return map->dense || (map->solid && elements == 1);
}

Typemap typemap_strided(Typemap inner, size_t count, size_t length, ptrdiff_t offset,
                        ptrdiff_t stride) {
    size_t block_bytes = length * inner.size;
    if (!count || !block_bytes) {
        typemap_free(&inner);
        return typemap_plain(0, 0);
    }
    if (count == 1 && length > 1)
        return typemap_strided(inner, length, 1, offset, inner.extent);
    Typemap map = {.size = count * block_bytes,
                   .blocks = count,
                   .offset = offset,
                   .stride = stride,
                   .block_bytes = block_bytes};
    if (!lie_together(&inner, length)) {
        map.inner = copy_of(&inner, 1, sizeof inner);
        return map;
    }
    map.offset += inner.offset;
    bool has_gaps = count > 1 && stride != (ptrdiff_t)block_bytes;
    return has_gaps ? map : typemap_plain(map.offset, map.size);
}

Typemap typemap_list_start(size_t capacity, const Typemap *common) {
    return (Typemap){.places = reallocate(NULL, capacity, sizeof(ptrdiff_t)),
                     .ends = reallocate(NULL, capacity, sizeof(size_t)),
                     .inner = common ? copy_of(common, 1, sizeof *common)
                                     : reallocate(NULL, capacity, sizeof(Typemap)),
                     .inner_for_each = !common};
}

static Typemap *block_map(const Typemap *map, size_t block) {
    return map->inner_for_each ? map->inner + block : map->inner;
}

void typemap_list_add(Typemap *list, ptrdiff_t place, size_t length, const Typemap *own) {
    Typemap *inner = block_map(list, list->blocks);
    if (own)
        *inner = lie_together(own, length) ? typemap_plain(own->offset, own->size) : *own;
    if (length && inner->size) {
        list->places[list->blocks] = place;
        list->ends[list->blocks++] = list->size += length * inner->size;
    } else if (own) {
        typemap_free(inner);
    }
}

/* Drops the inner maps, and joins blocks that touch. */
static void flatten(Typemap *list) {
    size_t kept = 0, start = 0;
    ptrdiff_t end = 0;
    for (size_t block = 0; block < list->blocks; block++) {
        ptrdiff_t place = list->places[block] + block_map(list, block)->offset;
        if (!kept || place != end)
            list->places[kept++] = place;
        end = place + (ptrdiff_t)(list->ends[block] - start);
        start = list->ends[kept - 1] = list->ends[block];
    }
    free(list->inner);
    list->inner = NULL;
    list->inner_for_each = false;
    list->blocks = kept;
}

void typemap_list_finish(Typemap *list) {
    bool all_dense = list->blocks > 0;
    for (size_t block = 0; block < list->blocks; block++)
        all_dense &= block_map(list, block)->dense;
    if (all_dense)
        flatten(list);
    if (list->blocks == 0 || (all_dense && list->blocks == 1)) {
        Typemap plain = typemap_plain(list->blocks ? list->places[0] : 0, list->size);
        typemap_free(list);
        *list = plain;
    }
}

void typemap_set_extent(Typemap *map, ptrdiff_t extent) {
    map->extent = extent;
    map->dense = map->solid && (map->size == 0 || extent == (ptrdiff_t)map->size);
}

static size_t inner_count(const Typemap *map) {
    return map->inner_for_each ? map->blocks : map->inner != NULL;
}

Typemap typemap_copy(const Typemap *map) {
    Typemap copy = *map;
    copy.places = copy_of(map->places, map->blocks, sizeof *map->places);
    copy.ends = copy_of(map->ends, map->blocks, sizeof *map->ends);
    copy.inner = copy_of(map->inner, inner_count(map), sizeof *map);
    for (size_t i = 0; i < inner_count(map); i++)
        copy.inner[i] = typemap_copy(&map->inner[i]);
    return copy;
}

void typemap_free(Typemap *map) {
    for (size_t i = 0; i < inner_count(map); i++)
        typemap_free(&map->inner[i]);
    free(map->inner);
    free(map->places);
    free(map->ends);
}
