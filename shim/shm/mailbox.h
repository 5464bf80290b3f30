/* What lies in a node's shared memory. Each rank has a mailbox for each of its communicators, and a
 * few long rings that they share. Only that rank writes them.
 *
 * A writer announces each chunk of a message by a note, which holds the chunk if it is short and
 * otherwise says where in a ring it is. The note's stamp names the call and the chunk, so a reader
 * knows which note to watch and cannot mistake an old one for it. Readers publish how far they have
 * come, and a writer looks at that only when it needs room. Call numbers only ever grow, even when
 * a mailbox passes to another communicator, so nothing is ever cleared. */
#pragma once

#include "shim/shm/pace.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LINE_BYTES = 64,
    LINE_PAIR = 128,       /* processors fetch cache lines in pairs */
    WANTED_MAILBOXES = 65, /* the world's, and 64 more */
    MAX_MAILBOXES = 128,
    MAX_SHARED_RINGS = 6,
};

/* A mailbox has notes and a ring for each stream, so that no stream can hold up another. */
typedef enum {
    STREAM_INPUT,   /* a broadcast, an allgather's block, or what goes up in a reduction */
    STREAM_FOLDED,  /* results of this rank's folds */
    STREAM_RELAYED, /* results on their way down */
    STREAM_PAIR,    /* messages to one reader, numbered for each pair instead of by call */
    STREAM_COUNT
} Stream;

/* A message's first chunk has a note with room for a payload, and the later ones a bare note. */
enum { LONG_QUEUE = 128, SHORT_QUEUE = 8, LATER_NOTES = 16 };

/* How many calls a stream's writer can be ahead of its readers. */
static inline unsigned stream_queue(Stream stream) {
    return stream == STREAM_INPUT || stream == STREAM_PAIR ? LONG_QUEUE : SHORT_QUEUE;
}

/* The first bytes of the payload share a cache line with the stamp. */
typedef struct {
    _Atomic uint64_t call;  /* in STREAM_PAIR, the pair's count of notes */
    _Atomic uint32_t chunk; /* in STREAM_PAIR, the reader */
    uint32_t signature;     /* what kind of call wrote it */
    uint64_t total;         /* bytes of the whole message */
    uint16_t bytes;         /* of this chunk */
    uint16_t trial;         /* its Store plus 1, if the reader should time it: see pace.h */
    uint32_t line;          /* of the segment, where the chunk is; 0 for the payload */
    char payload[];
} Note;

/* A rank reads a reduction's inputs and its results at different paces. */
typedef enum { CURSOR_INPUTS, CURSOR_RESULTS, CURSOR_COUNT } Cursor;

typedef struct {
    alignas(LINE_PAIR) _Atomic uint64_t done;   /* the last call that the owner has left */
    _Atomic uint32_t chunks_read[CURSOR_COUNT]; /* in the call after that */

    /* The rest of this header is read only by a peer that has waited long. */
    alignas(LINE_PAIR) _Atomic uint64_t tenancy; /* changes when the communicator is freed */
    _Atomic uint64_t stalled_epoch, stalled_kind;
    _Atomic uint64_t failed_call;   /* the last that the owner left because lengths differed */
    _Atomic uint64_t overflow_call; /* the last with a note that went as a message instead */
    int pid;

    alignas(LINE_PAIR) char barrier_notes[2][sizeof(Note)]; /* see barrier.h */

    /* By writer: twice the last pair note read, plus 1 if a single copy was refused. */
    alignas(LINE_PAIR) _Atomic uint64_t pair_acks[];
} Mailbox;

/* The sizes of it all, which follow from the node's ranks and its allowance. */
typedef struct {
    uint32_t note_bytes;  /* with the payload */
    uint32_t chunk_bytes; /* the most that a note announces, and the size of a stream's own ring */
    uint32_t notes_at[STREAM_COUNT], ring_at[STREAM_COUNT]; /* within a mailbox */
    uint32_t costs_at;                                      /* the owner's ReadCosts, by writer */
    int mailboxes, shared_rings;                            /* of each rank */
    size_t mailbox_bytes, shared_ring_bytes, rank_bytes;
} Geometry;

/* The roomiest that gives each rank WANTED_MAILBOXES, or else as many of the tightest as fit. */
Geometry geometry_choose(int ranks, uint64_t limit);
