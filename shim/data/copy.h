/* Copying plain bytes. */
#pragma once

#include <string.h>

/* One number is the commonest message. The C library moves it with a masked store, which the next
 * load cannot be served from. */
static inline void copy_bytes(void *to, const void *from, size_t bytes) {
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, bytes);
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
