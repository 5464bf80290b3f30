#include "shim/data/copy.h"

#include "shim/data/vectors.h"

#include <stdint.h>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

const char *const STORE_NAMES[STORE_COUNT] = {"plain", "owning", "streaming"};

enum { LINE = 64, AHEAD = 1024 };

/* Half a cache line. The compiler splits it where registers are narrower. */
typedef char Vector __attribute__((vector_size(32), aligned(1), may_alias));

static inline __attribute__((always_inline)) void copy_line(char *to, const char *from) {
    Vector first = *(const Vector *)from, second = *(const Vector *)(from + sizeof(Vector));
    *(Vector *)to = first;
    *(Vector *)(to + sizeof(Vector)) = second;
}

/* `to` is aligned. */
static inline __attribute__((always_inline)) void stream_line(char *to, const char *from) {
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
    __m128i parts[LINE / sizeof(__m128i)];
    for (size_t i = 0; i < LINE / sizeof(__m128i); i++)
        parts[i] = _mm_loadu_si128((const __m128i *)from + i);
    for (size_t i = 0; i < LINE / sizeof(__m128i); i++)
        _mm_stream_si128((__m128i *)to + i, parts[i]);
#elif defined(__aarch64__)
    __asm__ volatile(
        "ldp q0, q1, [%1]; ldp q2, q3, [%1, 32]; stnp q0, q1, [%0]; stnp q2, q3, [%0, 32]"
        :
        : "r"(to), "r"(from)
        : "v0", "v1", "v2", "v3", "memory");
#else
    copy_line(to, from);
#endif
}

/* Prefetches stay inside the copy: the lines beyond it may be another core's to write. */
static inline __attribute__((always_inline)) void copy_lines(char *to, const char *from,
                                                             size_t bytes, Store store) {
    for (size_t at = 0; store == STORE_OWNING && at < bytes && at < AHEAD; at += LINE)
        prefetch_to_write(to + at);
    for (size_t at = 0; at < bytes; at += LINE) {
        if (at + AHEAD < bytes)
            __builtin_prefetch(from + at + AHEAD);
        if (store == STORE_OWNING && at + AHEAD < bytes)
            prefetch_to_write(to + at + AHEAD);
        if (store == STORE_STREAMING)
            stream_line(to + at, from + at);
        else
            copy_line(to + at, from + at);
    }
}

/* The target's whole lines go by the chosen way, and its two ragged ends plainly. */
FOR_EACH_PROCESSOR static void copy_by_lines(void *to, const void *from, size_t bytes,
                                             Store store) {
    char *target = to;
    const char *source = from;
    size_t head = -(uintptr_t)target % LINE, whole = (bytes - head) / LINE * LINE;
    if (head)
        memcpy(target, source, head);
    if (store == STORE_PLAIN)
        copy_lines(target + head, source + head, whole, STORE_PLAIN);
    else if (store == STORE_OWNING)
        copy_lines(target + head, source + head, whole, STORE_OWNING);
    else
        copy_lines(target + head, source + head, whole, STORE_STREAMING);
    if (head + whole < bytes)
        memcpy(target + head + whole, source + head + whole, bytes - head - whole);
}

/* The compiler exports whatever has clones, unless it is static. */
void copy_long(void *to, const void *from, size_t bytes, Store store) {
    copy_by_lines(to, from, bytes, store);
}
