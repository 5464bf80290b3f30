/* Allocation that cannot fail. A rank that runs out of memory inside a collective cannot tell its
 * peers, so it ends with a message instead of leaving them waiting. Release with free(). */
#pragma once

#include <stddef.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* Keeps a long or rare job out of the entry points, into which all else on their way is inlined. */
#define OUT_OF_LINE __attribute__((noinline))

/* For the few branches on the way of a short message. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* A zeroed array; never NULL, even for no items. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/* As realloc; new bytes are not cleared. */
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t count, size_t size);

/* As free(). Freeing a large block whole would raise the size from which malloc maps the program's
 * blocks too. */
void free_large(void *memory);

/* Makes room for item number `count` in an array that only this function has sized. */
__attribute__((returns_nonnull)) void *array_grow(void *array, size_t count, size_t size);

__attribute__((returns_nonnull)) char *string_copy(const char *text);
