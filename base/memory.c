#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory, size_t count, size_t size) {
    if (!memory) {
        fprintf(stderr, "collshim: out of memory (asked for %zu x %zu bytes)\n", count, size);
        abort();
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return checked(calloc(GREATER(count, 1), GREATER(size, 1)), count, size);
}

void *reallocate(void *memory, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return checked(NULL, count, size);
    return checked(realloc(memory, GREATER(bytes, 1)), count, size);
}

void free_large(void *memory) {
    void *volatile shrunk = reallocate(memory, 1, 1);
    free(shrunk);
}

void *array_grow(void *array, size_t count, size_t size) {
    /* The capacity is the next power of two, so it need not be stored. */
    if (array && (count & (count - 1)) != 0)
        return array;
    return reallocate(array, GREATER(2 * count, 1), size);
}

char *string_copy(const char *text) {
    size_t bytes = strlen(text) + 1;
    return memcpy(allocate(bytes, 1), text, bytes);
}
