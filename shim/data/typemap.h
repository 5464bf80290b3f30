/* Where the bytes of one element of a datatype lie, in the order in which they are sent. An element
 * is a row of blocks, and a block is either plain bytes or consecutive elements of an inner map.
 * A map owns its arrays and inner maps, and needs nothing from the MPI library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Typemap {
    size_t size;
    ptrdiff_t extent;
    bool solid; /* one element is one piece, which starts at `offset` */
    bool dense; /* so are any number of elements */
    size_t blocks;
    /* Either the blocks are alike and evenly spaced... */
    ptrdiff_t offset, stride;
    size_t block_bytes;
    /* ...or each has a place, and ends after so many of the element's bytes. */
    ptrdiff_t *places;
    size_t *ends;
    struct Typemap *inner; /* NULL if all blocks are plain bytes */
    bool inner_for_each;   /* `inner` is an array */
} Typemap;

/* `base` may be MPI_BOTTOM, a null pointer, on which C allows no arithmetic. */
static inline char *address_plus(const void *base, ptrdiff_t offset) {
    return (char *)((uintptr_t)base + (uintptr_t)offset); /* NOLINT(performance-no-int-to-ptr) */
}

Typemap typemap_plain(ptrdiff_t offset, size_t bytes);

/* `count` blocks of `length` elements each. It takes `inner` over. */
Typemap typemap_strided(Typemap inner, size_t count, size_t length, ptrdiff_t offset,
                        ptrdiff_t stride);

/* To make a list, start it, add at most `capacity` blocks, and finish it. Its blocks hold elements
 * of one map, or with `common` NULL each of its own. The list takes all those maps over. */
Typemap typemap_list_start(size_t capacity, const Typemap *common);
void typemap_list_add(Typemap *list, ptrdiff_t place, size_t length, const Typemap *own);
void typemap_list_finish(Typemap *list);

void typemap_set_extent(Typemap *map, ptrdiff_t extent);
Typemap typemap_copy(const Typemap *map);
void typemap_free(Typemap *map);

/* Copies bytes `offset` onward of the elements at `address`, to or from `packed`. */
void typemap_walk(const Typemap *map, char *address, size_t offset, size_t bytes, char *packed,
                  bool to_packed);

/* Where that byte is. `*together` becomes the number of bytes that lie together from it on, or
 * fewer. */
char *typemap_locate(const Typemap *map, char *address, size_t offset, size_t *together);
