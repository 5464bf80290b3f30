#include "shim/shm/channel.h"

#include "base/memory.h"
#include "policies/hierarchy.h"
#include "shim/shm/arena.h"

#include <stdlib.h>

void channel_open(Channel *channel, Mailbox **boxes, int size, int rank, uint64_t round) {
    *channel = (Channel){
        .boxes = boxes,
        .own = boxes[rank],
        .rank = rank,
        .size = size,
        .lends = true,
        .round = round,
        .finished = round,
        .tail = RING_BYTES,
        .inputs = reallocate(NULL, size, sizeof(char *)),
        .offsets = reallocate(NULL, (size_t)size + 1, sizeof(size_t)),
    };
    channel_finish(channel);
}

void channel_find_children(Channel *channel, const Topology *topology, int node) {
    if (channel->size <= CHANNEL_FLAT_RANKS)
        return;
    channel->children = allocate(channel->size, sizeof(int));
    Forest forest = hierarchy_grow(topology, node, 0, INSIDE_CACHES);
    for (int child = forest.tree->last_child[channel->rank]; child >= 0;
         child = forest.tree->sibling[child])
        channel->children[channel->child_count++] = child;
    forest_free(&forest);
}

void channel_close(Channel *channel) {
    if (!channel->boxes)
        return;
    arena_give_back(channel->own, channel->boxes, channel->size, channel->round - 1);
    free(channel->children);
    free(channel->inputs);
    free(channel->offsets);
    channel->boxes = NULL;
}

OUT_OF_LINE void channel_await_all(Channel *channel, uint64_t round) {
    uint64_t least = channel->round;
    for (int peer = 0; peer < channel->size; peer++) {
        uint64_t done = least;
        for (unsigned tries = 0;
             peer != channel->rank && (done = atomic_load_explicit(&channel->boxes[peer]->done,
                                                                   memory_order_acquire)) < round;)
            wait_pause(&tries);
        least = LESSER(least, done);
    }
    channel->finished = least;
}

/* A count that is read after `done` belongs to the open round or a later one; either will do. */
static bool has_read(const Mailbox *box, uint64_t round, uint64_t chunks) {
    uint64_t done = atomic_load_explicit(&box->done, memory_order_acquire);
    return done >= round ||
           (done + 1 == round &&
            atomic_load_explicit(&box->chunks_read, memory_order_acquire) >= chunks);
}

void channel_await_readers(Channel *channel, int reader, uint64_t chunks) {
    int end = reader == EVERYONE ? channel->size : reader + 1;
    for (int peer = GREATER(reader, 0); peer < end; peer++)
        for (unsigned tries = 0;
             peer != channel->rank && !has_read(channel->boxes[peer], channel->round, chunks);)
            wait_pause(&tries);
}

/* This waits for earlier rounds only. A stream that laps the ring must wait for its own readers. */
OUT_OF_LINE char *channel_claim_ring(Channel *channel, size_t bytes, size_t alignment) {
    uint64_t start = (channel->head + alignment - 1) & -alignment;
    if (start % RING_BYTES + bytes > RING_BYTES)
        start += RING_BYTES - start % RING_BYTES;
    channel->head = start + bytes;
    for (; channel->tail < channel->head; channel->tail += CELL_BYTES) {
        uint64_t last = channel->cell_round[channel->tail / CELL_BYTES % CELLS];
        last = LESSER(last, channel->round - 1);
        if (channel->finished < last)
            channel_await_all(channel, last);
    }
    for (uint64_t cell = start / CELL_BYTES; cell * CELL_BYTES < channel->head; cell++)
        channel->cell_round[cell % CELLS] = channel->round;
    return channel->own->ring + start % RING_BYTES;
}

/* Small stores must each win their line back from its last reader. A long memcpy replaces whole
 * lines without asking, which is up to three times as fast; so pieces are put together first. */
OUT_OF_LINE void channel_fill_packing(char *room, const Buffer *source, size_t offset,
                                      size_t bytes) {
    char batch[16 << 10];
    for (size_t done = 0; done < bytes; done += sizeof batch) {
        size_t length = LESSER(sizeof batch, bytes - done);
        buffer_read(source, offset + done, length, batch);
        memcpy(room + done, batch, length);
    }
}
