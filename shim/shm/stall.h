/* What a rank does when it has waited long on a channel. In a correct program it goes on waiting;
 * the rest is for programs that bend MPI's rules, or count on a library's buffers.
 *
 * A library takes any number of short messages for a rank that is not yet in the call. So a writer
 * whose readers stay away may send a limited amount of short notes as messages instead. */
#pragma once

#include "shim/shm/channel.h"

typedef enum {
    STALL_ORDINARY,
    STALL_OVERFLOW, /* the awaited peer has sent a note as a message, which should be fetched */
    STALL_LENGTHS,  /* ranks passed different lengths; leave by channel_abandon */
    STALL_MISMATCH, /* the awaited peer is in another call, or has left this one */
    STALL_RETRY,    /* see channel_skip */
} Stall;

Stall stall_examine(Channel *channel);

/* Leaves the open call so that the peers can tell why. */
void channel_abandon(Channel *channel);

/* Passes over a call for which this rank has bad arguments. If it then repeats the call, and its
 * peers went ahead the first time, nobody can tell which of their calls it means to join. */
void channel_skip(Channel *channel, uint32_t signature);
void channel_notice_retry(Channel *channel, uint32_t signature);
bool channel_retry_is_ambiguous(const Channel *channel);

enum { OVERFLOW_MAX_BYTES = 8 << 10, OVERFLOW_ENVELOPE_BYTES = 256 };

/* Lets the writer send some more notes as messages, up to a bound. */
void channel_allow_overflow(Channel *channel);

static inline size_t overflow_bytes(size_t payload_bytes) {
    return sizeof(Overflow) + sizeof(Note) + payload_bytes;
}

/* Release it with free(). */
Overflow *overflow_create(size_t payload_bytes);
