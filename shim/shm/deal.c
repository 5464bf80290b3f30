/* Scatter and alltoall. In each round a writer posts the next piece of every reader's block, behind
 * a table that says where they are. Every reader sees every writer's note, so all know when the
 * last round has come, though none knows the others' sizes. */
#include "shim/shm/shm.h"

#include "shim/shm/direct.h"
#include "topo/memory.h"

enum { PIECE_MIN_BYTES = 8 << 10, PIECE_MAX_BYTES = 32 << 10 };

typedef struct {
    uint64_t offset; /* within the block; for a direct read, the block's length */
    uint32_t start;  /* within the message */
    unsigned bytes : 31;
    unsigned direct : 1; /* the piece is the block's address */
} Entry;

typedef struct {
    const Blocks *blocks;
    size_t offset; /* of the next piece, in every block */
    bool direct;   /* large blocks may be read where they lie */
    bool lent;     /* and some are */
} Dealer;

static bool is_lent(const Dealer *dealer, const Buffer *block) {
    return dealer->direct && !block->layout && block->bytes >= DIRECT_FROM_BYTES;
}

/* Small enough for a reader to start early, and for all unfinished blocks to fit in one message.
 * Returns that length, and in `total` the length of all the pieces. */
static size_t measure_pieces(const Channel *channel, const Dealer *dealer, size_t *total) {
    size_t longest = 0, unfinished = 0, sum = 0;
    for (int distance = 1; distance < channel->size; distance++) {
        Buffer block = blocks_at(dealer->blocks, peer_after(channel, distance));
        size_t length = is_lent(dealer, &block) ? sizeof block.address : block.bytes;
        size_t left = length - LESSER(length, dealer->offset);
        longest = GREATER(longest, length);
        unfinished += left > 0;
        sum += left;
    }
    *total = sum;
    if (sum <= PIECE_MIN_BYTES)
        return PIECE_MIN_BYTES;
    size_t piece = wait_crowded ? MESSAGE_MAX_BYTES
                                : LESSER(GREATER(longest / 8, PIECE_MIN_BYTES), PIECE_MAX_BYTES);
    size_t room = MESSAGE_MAX_BYTES - channel->size * sizeof(Entry);
    piece = LESSER(piece, room / unfinished) & ~(size_t)7;
    *total = LESSER(sum, piece * unfinished);
    return piece;
}

/* Returns whether more pieces follow. */
static bool post_pieces(Channel *channel, Dealer *dealer) {
    size_t total, piece = measure_pieces(channel, dealer, &total);
    size_t used = (channel->size - 1) * sizeof(Entry);
    char *message = channel_claim(channel, used + total);
    bool more = false;
    for (int distance = 1; distance < channel->size; distance++) {
        Buffer block = blocks_at(dealer->blocks, peer_after(channel, distance));
        Entry entry = {.offset = dealer->offset, .start = used};
        if (is_lent(dealer, &block) && dealer->offset == 0) {
            entry = (Entry){block.bytes, used, sizeof block.address, true};
            memcpy(message + used, &block.address, sizeof block.address);
            dealer->lent = true;
        } else if (!is_lent(dealer, &block) && block.bytes > dealer->offset) {
            entry.bytes = LESSER(piece, block.bytes - dealer->offset);
            buffer_read(&block, dealer->offset, entry.bytes, message + used);
            more |= dealer->offset + piece < block.bytes;
        }
        memcpy(message + (distance - 1) * sizeof entry, &entry, sizeof entry);
        used += entry.bytes;
    }
    channel_post(channel, message, used, more ? NOTE_MORE : 0);
    dealer->offset += piece;
    return more;
}

/* Returns whether more pieces follow. */
static bool take_piece(Channel *channel, int peer, const Buffer *target, int *error) {
    const Note *note = channel_await(channel, peer);
    const char *message = channel_data(channel, peer, note), *address;
    int distance = channel->rank - peer + (channel->rank < peer ? channel->size : 0);
    Entry entry;
    memcpy(&entry, message + (distance - 1) * sizeof entry, sizeof entry);
    if (entry.direct) {
        memcpy(&address, message + entry.start, sizeof address);
        *error = first_error(
            *error, direct_read(channel->boxes[peer]->pid, address, entry.offset, target, 0));
    } else if (!buffer_write(target, entry.offset, entry.bytes, message + entry.start)) {
        *error = MPI_ERR_TRUNCATE;
    }
    return note->flags & NOTE_MORE;
}

int shm_deal(Channel *channel, const Blocks *send, const Blocks *receive, int root, bool in_place) {
    bool all = root == EVERYONE, writes = all || root == channel->rank;
    Dealer dealer = {.blocks = send, .direct = direct_allowed && !(all && in_place)};
    int error = MPI_SUCCESS;
    for (bool more = true, first = true; more; first = false) {
        more = writes && post_pieces(channel, &dealer);
        /* Its own block, while the peers are busy with a single round or with direct reads. */
        if (writes && !in_place && (all ? first : !more)) {
            Buffer from = blocks_at(send, channel->rank);
            Buffer to = blocks_at(receive, all ? channel->rank : 0);
            error = first_error(error, truncated_unless(buffer_copy(&to, &from, 0, from.bytes)));
        }
        for (int distance = channel->size - 1; all && distance > 0; distance--) {
            int peer = peer_after(channel, distance);
            Buffer target = blocks_at(receive, peer);
            more |= take_piece(channel, peer, &target, &error);
        }
        if (!writes) {
            Buffer target = blocks_at(receive, 0);
            more = take_piece(channel, root, &target, &error);
        }
        channel_finish(channel);
    }
    if (dealer.lent)
        channel_await_all(channel, channel->round - 1);
    return error;
}
