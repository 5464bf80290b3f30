/* One rank's shared memory for one communicator. Only its owner writes it.
 *
 * The ranks of a node count rounds together. In a round, a rank may post one note, whose data is in
 * the note itself or in the ring; it may read any other's note; and then it says that it is done.
 * Rounds only ever grow, even when the mailbox passes to another communicator, so nothing is ever
 * cleared and no old note can be taken for a new one. */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

enum {
    LINE_BYTES = 64,
    LINE_PAIR = 128, /* processors fetch cache lines in pairs */
    NOTE_BYTES = 640,
    NOTE_PAYLOAD_BYTES = NOTE_BYTES - 24,
    NOTES = 128,
    RING_BYTES = 512 << 10,
};

typedef enum {
    NOTE_MORE = 1,    /* another round of this call follows */
    NOTE_LENT = 2,    /* in place of data there is its address: see loan.h */
    NOTE_REFUSED = 4, /* the kernel would not read such an address */
} NoteFlag;

/* The first bytes of the payload share a cache line with the word that announces them. */
typedef struct {
    _Atomic uint64_t round;
    uint64_t bytes;         /* of the whole message, so that a reader can see a mismatch */
    _Atomic uint32_t ready; /* chunks written so far */
    uint16_t start;         /* of the data: 0 for the payload, else its line of the ring, from 1 */
    uint16_t flags;
    char payload[NOTE_PAYLOAD_BYTES];
} Note;

typedef struct {
    char ring[RING_BYTES];
    Note notes[NOTES];
    /* Read only when a peer runs out of room, so the owner's stores to it stay cheap. */
    alignas(LINE_PAIR) _Atomic uint64_t done;
    _Atomic uint64_t chunks_read; /* in the round after `done` */
    alignas(LINE_PAIR) int pid;
} Mailbox;
