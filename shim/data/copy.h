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
