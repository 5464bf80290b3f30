/* Copying plain bytes. The C library's memcpy is made for memory that one core owns, and on some
 * processors it is ten times slower at certain distances between source and target. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* How a copy writes its target. */
typedef enum {
    STORE_PLAIN,
    STORE_OWNING,    /* asks for the lines ahead of time, since other cores still share them */
    STORE_STREAMING, /* past the caches, without asking anyone */
    STORE_COUNT
} Store;

extern const char *const STORE_NAMES[STORE_COUNT];

enum { COPY_LONG_BYTES = 512 };

/* At least COPY_LONG_BYTES, between buffers that do not overlap. */
void copy_long(void *to, const void *from, size_t bytes, Store store);

/* Streaming stores are not ordered with later ones, not even with a release, until this. */
static inline void copy_finish(Store store) {
#if defined(__x86_64__)
    if (store == STORE_STREAMING)
        __builtin_ia32_sfence();
#else
    (void)store;
#endif
}

/* One number is the commonest message. The C library moves it with a masked store, which the next
 * load cannot be served from. */
static inline void copy_stored(void *to, const void *from, size_t bytes, Store store) {
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes < COPY_LONG_BYTES)
        memcpy(to, from, bytes);
    else
        copy_long(to, from, bytes, store);
}

static inline void copy_bytes(void *to, const void *from, size_t bytes) {
    copy_stored(to, from, bytes, STORE_PLAIN);
}

/* Asks for a cache line that is about to be written. Processors without it take it for no
 * operation. */
static inline void prefetch_to_write(const void *address) {
#if defined(__x86_64__)
    __asm__("prefetchw %a0" : : "p"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}
