/* Winning room back: a writer finds out whether its readers have passed a note. */
#pragma once

#include "shim/shm/channel.h"

static inline int reader_count(const Channel *channel, Readers readers) {
    if (readers.list)
        return readers.number;
    return readers.number == EVERYONE ? channel->size - 1 : 1;
}

static inline int reader_at(const Channel *channel, Readers readers, int index) {
    if (readers.list)
        return readers.list[index];
    return readers.number == EVERYONE ? peer_after(channel, index + 1) : readers.number;
}

/* Without looking at any mailbox. */
static inline bool posting_is_known_read(const Channel *channel, const Posting *posting) {
    if (LIKELY(posting->call <= channel->settled))
        return true;
    Readers readers = posting->readers;
    return !readers.list && readers.number != EVERYONE &&
           posting->call <= channel->peers[readers.number].known_done;
}

bool posting_is_read(Channel *channel, Stream stream, const Posting *posting);

/* Room for a posting's chunk, or NULL if there is none yet. */
char *ring_claim(RingState *ring, Channel *channel, Stream stream, const Posting *posting,
                 size_t bytes);

/* Whether all of a shared ring is free. Any thread may ask, with the ring's lock. */
bool ring_is_drained(const RingState *ring);
