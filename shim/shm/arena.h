/* One rank's part of its node's segment: its mailboxes and its shared rings. Each takes real memory
 * only once it is used. Nothing here waits for a peer. */
#pragma once

#include "shim/shm/channel.h"

typedef enum { LEASE_FREE, LEASE_TAKEN, LEASE_CLOSING } LeaseState;

typedef struct {
    LeaseState state;
    Channel *channel;   /* NULL until the mailbox has its pages */
    uint64_t last_used; /* the highest call or pair note that has passed through it */
} Lease;

typedef struct Arena {
    char *segment;
    int file; /* -1 if the memory needs no reserving */
    Geometry geometry;
    char *own;
    Lock lock;
    int taken;
    Lease leases[MAX_MAILBOXES];
    RingState *rings[MAX_SHARED_RINGS]; /* NULL until they have their pages */
} Arena;

/* What a rank tells its peers about the mailbox that it has taken. */
typedef struct {
    uint64_t tenancy;
    uint32_t line; /* of the segment, plus 1; 0 if it got none */
} Ticket;

/* `rank` counts within the segment. A zeroed arena has no mailboxes. */
void arena_open(Arena *arena, char *segment, int file, const Geometry *geometry, int rank);
void arena_close(Arena *arena);

/* Takes a mailbox, unless `most` are in use. Give the ticket to arena_connect or arena_cancel. */
Ticket arena_take(Arena *arena, int most);
void arena_cancel(Arena *arena, Ticket ticket);

/* `tickets` has all peers', of which number `rank` is this one's. */
Channel *arena_connect(Arena *arena, const Ticket *tickets, int size, int rank);

/* The mailbox is used again once all peers have disconnected too. */
void arena_disconnect(Channel *channel);

/* Gives a stream a ring that holds nothing unread, locked; NULL if there is none. */
RingState *arena_lock_ring(Arena *arena, Channel *channel, Stream stream);
