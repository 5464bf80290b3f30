#include "shim/shm/mailbox.h"

#include "base/memory.h"

enum {
    WANTED_RINGS = 3, /* what one reduction can use */
    PAGE_BYTES = 4 << 10,
};

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

static Geometry lay_out(int ranks, uint32_t note_bytes, uint32_t chunk_bytes) {
    Geometry geometry = {.note_bytes = note_bytes,
                         .chunk_bytes = chunk_bytes,
                         .shared_ring_bytes = (size_t)LATER_NOTES * chunk_bytes};
    geometry.costs_at = round_up(sizeof(Mailbox) + ranks * sizeof(uint64_t), LINE_PAIR);
    size_t used = round_up(geometry.costs_at + ranks * sizeof(ReadCosts), LINE_PAIR);
    for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
        geometry.notes_at[stream] = used;
        used += (size_t)stream_queue(stream) * note_bytes;
        used += stream == STREAM_PAIR ? 0 : LATER_NOTES * LINE_BYTES;
    }
    used = round_up(used, PAGE_BYTES);
    for (Stream stream = 0; stream < STREAM_COUNT; stream++, used += chunk_bytes)
        geometry.ring_at[stream] = used;
    geometry.mailbox_bytes = used;
    return geometry;
}

Geometry geometry_choose(int ranks, uint64_t limit) {
    static const uint32_t sizes[][2] = {{640, 32 << 10}, {128, 16 << 10}, {64, 8 << 10}};
    /* A note counts the segment's lines in 32 bits. */
    size_t allowance = LESSER(limit, (uint64_t)UINT32_MAX * LINE_BYTES) / ranks, for_mailboxes = 0;
    Geometry geometry;
    for (int i = 0; i < LENGTH(sizes); i++) {
        geometry = lay_out(ranks, sizes[i][0], sizes[i][1]);
        for_mailboxes = WANTED_MAILBOXES * geometry.mailbox_bytes;
        if (for_mailboxes + WANTED_RINGS * geometry.shared_ring_bytes <= allowance)
            break;
    }
    size_t ring = geometry.shared_ring_bytes;
    size_t rings = LESSER(allowance / 2 / ring, WANTED_RINGS);
    if (allowance > for_mailboxes)
        rings = GREATER(rings, (allowance - for_mailboxes) / ring);
    geometry.shared_rings = (int)LESSER(rings, MAX_SHARED_RINGS);
    size_t for_rings = geometry.shared_rings * ring;
    geometry.mailboxes =
        (int)LESSER((allowance - for_rings) / geometry.mailbox_bytes, MAX_MAILBOXES);
    geometry.rank_bytes = geometry.mailboxes * geometry.mailbox_bytes + for_rings;
    return geometry;
}
