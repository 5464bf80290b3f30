#include "shim/shm/ring.h"

#include "base/memory.h"

static bool is_passed(const Peer *peer, Stream stream, const Posting *posting) {
    return peer->known_done >= posting->call ||
           (stream == STREAM_PAIR && peer->known_ack >= 2 * posting->mark);
}

/* Brings what is known of the peer up to date. A count of chunks that is read after `done` belongs
 * to the call after that one or to a later one; either will do. */
static bool look_whether_passed(Peer *peer, int writer, Stream stream, const Posting *posting) {
    Mailbox *mailbox = peer->mailbox;
    if (stream == STREAM_PAIR)
        peer->known_ack = atomic_load_explicit(&mailbox->pair_acks[writer], memory_order_acquire);
    peer->known_done = atomic_load_explicit(&mailbox->done, memory_order_acquire);
    if (is_passed(peer, stream, posting))
        return true;
    _Atomic uint32_t *chunks_read = &mailbox->chunks_read[posting->readers.cursor];
    if (stream != STREAM_PAIR && peer->known_done + 1 == posting->call &&
        atomic_load_explicit(chunks_read, memory_order_acquire) >= posting->mark)
        return true;
    return atomic_load_explicit(&mailbox->tenancy, memory_order_acquire) != peer->tenancy;
}

bool posting_is_read(Channel *channel, Stream stream, const Posting *posting) {
    if (posting->call <= channel->settled)
        return true;
    int count = reader_count(channel, posting->readers);
    uint64_t least = channel->call - 1;
    for (int i = 0; i < count; i++) {
        int reader = reader_at(channel, posting->readers, i);
        Peer *peer = &channel->peers[reader];
        if (!is_passed(peer, stream, posting)) {
            TRACE_POLL(channel, reader, STREAM_COUNT);
            if (!look_whether_passed(peer, channel->rank, stream, posting)) {
                channel->awaited = (Awaited){.peer = reader};
                return false;
            }
        }
        least = LESSER(least, peer->known_done);
    }
    if (count == channel->size - 1)
        channel->settled = GREATER(channel->settled, least);
    return true;
}

/* Another thread may be using the ring's channel, or have freed the lists of readers. So this goes
 * by what never changes in the channel, and takes a list for all peers. */
bool ring_is_drained(const RingState *ring) {
    const Channel *channel = ring->channel;
    for (unsigned age = ring->count; age-- > 0;) {
        const Posting *posting = &ring->entries[(ring->oldest + age) % RING_POSTINGS].posting;
        Readers readers = posting->readers.list ? (Readers){.number = EVERYONE} : posting->readers;
        for (int i = 0; i < reader_count(channel, readers); i++) {
            const Peer *reader = &channel->peers[reader_at(channel, readers, i)];
            Peer seen = {.mailbox = reader->mailbox, .tenancy = reader->tenancy};
            if (!look_whether_passed(&seen, channel->rank, ring->stream, posting))
                return false;
        }
    }
    return true;
}

char *ring_claim(RingState *ring, Channel *channel, Stream stream, const Posting *posting,
                 size_t bytes) {
    uint64_t start = (ring->head + LINE_PAIR - 1) & -(uint64_t)LINE_PAIR;
    size_t within = start & (ring->bytes - 1);
    if (within + bytes > ring->bytes) {
        start += ring->bytes - within;
        within = 0;
    }
    while (ring->count == RING_POSTINGS ||
           (ring->count && start + bytes > ring->tail + ring->bytes)) {
        if (!posting_is_read(channel, stream, &ring->entries[ring->oldest].posting))
            return NULL;
        ring->tail = ring->entries[ring->oldest].end;
        ring->oldest = (ring->oldest + 1) % RING_POSTINGS;
        ring->count--;
    }
    if (!ring->count)
        ring->tail = start;
    unsigned newest = (ring->oldest + ring->count++) % RING_POSTINGS;
    ring->entries[newest].posting = *posting;
    ring->entries[newest].end = ring->head = start + bytes;
    assert(ring->head - ring->tail <= ring->bytes);
    return ring->base + within;
}
