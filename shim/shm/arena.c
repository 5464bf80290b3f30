#include "shim/shm/arena.h"

#include "base/memory.h"
#include "shim/shm/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void arena_open(Arena *arena, char *segment, int file, const Geometry *geometry, int rank) {
    *arena = (Arena){.segment = segment,
                     .file = file,
                     .geometry = *geometry,
                     .own = segment + rank * geometry->rank_bytes};
}

static Mailbox *mailbox_of(const Arena *arena, const Lease *lease) {
    return (Mailbox *)(arena->own + (lease - arena->leases) * arena->geometry.mailbox_bytes);
}

static Mailbox *mailbox_at(const Arena *arena, Ticket ticket) {
    return (Mailbox *)(arena->segment + (size_t)(ticket.line - 1) * LINE_BYTES);
}

static Lease *lease_of(Arena *arena, const Mailbox *mailbox) {
    return &arena->leases[((const char *)mailbox - arena->own) / arena->geometry.mailbox_bytes];
}

/* The owner reserves its own pages: they land on its NUMA domain, and a full file system gives an
 * error here instead of SIGBUS later. */
static bool reserve(const Arena *arena, const void *start, size_t bytes) {
    int error = arena->file < 0 ? 0 : EINTR;
    while (error == EINTR)
        error = posix_fallocate(arena->file, (const char *)start - arena->segment, (off_t)bytes);
    return !error;
}

static bool peers_have_left(const Channel *channel) {
    for (const Peer *peer = channel->peers; peer < channel->peers + channel->size; peer++)
        if (atomic_load_explicit(&peer->mailbox->tenancy, memory_order_acquire) == peer->tenancy)
            return false;
    return true;
}

/* The outboxes keep their postings, whose calls will all be settled in the next tenancy. */
static void recycle(Arena *arena, Lease *lease) {
    Channel *channel = lease->channel;
    for (RingState **ring = arena->rings; ring < arena->rings + MAX_SHARED_RINGS && *ring; ring++) {
        lock_take(&(*ring)->lock);
        if ((*ring)->channel == channel)
            (*ring)->channel = NULL;
        lock_give(&(*ring)->lock);
    }
    for (int peer = 0; peer < channel->size; peer++)
        free(channel->peers[peer].overflow);
    free(channel->peers);
    channel->peers = NULL;
    channel->size = 0;
    lease->state = LEASE_FREE;
}

static Lease *find_lease(Arena *arena) {
    for (Lease *lease = arena->leases; lease < arena->leases + arena->geometry.mailboxes; lease++) {
        if (lease->state == LEASE_CLOSING && peers_have_left(lease->channel))
            recycle(arena, lease);
        if (lease->state != LEASE_FREE)
            continue;
        if (lease->channel)
            return lease;
        Mailbox *mailbox = mailbox_of(arena, lease);
        if (!reserve(arena, mailbox, arena->geometry.mailbox_bytes))
            return NULL;
        mailbox->pid = getpid();
        lease->channel = allocate(1, sizeof(Channel));
        return lease;
    }
    return NULL;
}

Ticket arena_take(Arena *arena, int most) {
    Ticket ticket = {0};
    lock_take(&arena->lock);
    Lease *lease = arena->taken < most ? find_lease(arena) : NULL;
    if (lease) {
        Mailbox *mailbox = mailbox_of(arena, lease);
        lease->state = LEASE_TAKEN;
        arena->taken++;
        ticket = (Ticket){++lease->last_used, ((char *)mailbox - arena->segment) / LINE_BYTES + 1};
        atomic_store_explicit(&mailbox->tenancy, ticket.tenancy, memory_order_release);
    }
    lock_give(&arena->lock);
    return ticket;
}

static void give_back(Arena *arena, Mailbox *mailbox, LeaseState state, uint64_t last_used) {
    atomic_store_explicit(&mailbox->tenancy, 0, memory_order_release);
    lock_take(&arena->lock);
    Lease *lease = lease_of(arena, mailbox);
    lease->state = state;
    lease->last_used = last_used;
    arena->taken--;
    lock_give(&arena->lock);
}

void arena_cancel(Arena *arena, Ticket ticket) {
    if (ticket.line)
        give_back(arena, mailbox_at(arena, ticket), LEASE_FREE, ticket.tenancy);
}

Channel *arena_connect(Arena *arena, const Ticket *tickets, int size, int rank) {
    /* A tenancy is above every number that its mailbox has seen, so all start from the highest. */
    uint64_t start = 0;
    for (int peer = 0; peer < size; peer++)
        start = GREATER(start, tickets[peer].tenancy);
    Peer *peers = allocate((size_t)size + 1, sizeof(Peer) + sizeof(char *) + sizeof(size_t));
    for (int peer = 0; peer < size; peer++)
        peers[peer] = (Peer){mailbox_at(arena, tickets[peer]), tickets[peer].tenancy, .sent = start,
                             .received = start};

    Channel *channel = lease_of(arena, peers[rank].mailbox)->channel;
    memset(channel, 0, offsetof(Channel, outboxes));
    channel->rank = rank;
    channel->size = size;
    channel->call = start + 1;
    channel->settled = start;
    channel->peers = peers;
    channel->own = peers[rank].mailbox;
    channel->segment = arena->segment;
    channel->geometry = arena->geometry;
    channel->pair_stride = GREATER(LONG_QUEUE / size, 1);
    channel->inputs = (const char **)(peers + size);
    channel->offsets = (size_t *)(channel->inputs + size);
    channel->arena = arena;
    channel->lends = true;
    atomic_store_explicit(&channel->own->done, start, memory_order_release);
    return channel;
}

void arena_disconnect(Channel *channel) {
    uint64_t last_used = channel->call;
    for (const Peer *peer = channel->peers; peer < channel->peers + channel->size; peer++)
        last_used = GREATER(last_used, GREATER(peer->sent, peer->received));
    give_back(channel->arena, channel->own, LEASE_CLOSING, last_used);
}

static bool try_ring(RingState *ring, Channel *channel, Stream stream, bool may_evict) {
    if (!lock_try(&ring->lock))
        return false;
    if (ring->channel && !(may_evict && ring_is_drained(ring))) {
        lock_give(&ring->lock);
        return false;
    }
    ring->channel = channel;
    ring->stream = stream;
    ring->count = 0;
    return true;
}

static RingState *ring_create(const Arena *arena, int index) {
    const Geometry *geometry = &arena->geometry;
    char *base = arena->own + geometry->rank_bytes - (index + 1) * geometry->shared_ring_bytes;
    if (!reserve(arena, base, geometry->shared_ring_bytes))
        return NULL;
    /* A reader's fault maps many pages at once, but only those that have been written. */
    memset(base, 0, geometry->shared_ring_bytes);
    RingState *ring = allocate(1, sizeof *ring);
    ring->base = base;
    ring->bytes = geometry->shared_ring_bytes;
    return ring;
}

/* A ring that nobody has, then a new one, and last one that another stream can spare. */
RingState *arena_lock_ring(Arena *arena, Channel *channel, Stream stream) {
    RingState *found = NULL;
    lock_take(&arena->lock);
    for (int turn = 0, count = arena->geometry.shared_rings; !found && turn < 2 * count; turn++) {
        RingState **ring = &arena->rings[turn % count];
        if (!*ring && turn < count && (turn == 0 || ring[-1]))
            *ring = ring_create(arena, turn);
        if (*ring && try_ring(*ring, channel, stream, turn >= count))
            found = *ring;
    }
    lock_give(&arena->lock);
    return found;
}

void arena_close(Arena *arena) {
    for (Lease *lease = arena->leases; lease < arena->leases + MAX_MAILBOXES; lease++) {
        if (!lease->channel)
            continue;
        recycle(arena, lease);
        for (Stream stream = 0; stream < STREAM_COUNT; stream++)
            free(lease->channel->outboxes[stream].own);
        free(lease->channel);
    }
    for (int index = 0; index < MAX_SHARED_RINGS; index++)
        free(arena->rings[index]);
    *arena = (Arena){0};
}
