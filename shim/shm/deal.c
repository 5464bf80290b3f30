/* Scatter and alltoall. In each round a writer posts the next piece of every reader's block, behind
 * a table that says where they are. Every reader sees every writer's note, so all know when the
 * last round has come, though none knows the others' sizes. */
#include "shim/shm/shm.h"

#include "base/memory.h"
#include "shim/shm/direct.h"
#include "shim/shm/loan.h"

enum {
    PIECE_MIN_BYTES = 8 << 10,
    SCATTER_PIECE_BYTES = 32 << 10,
    ALLTOALL_PIECE_BYTES = 128 << 10
};

typedef struct {
    uint64_t offset; /* within the block; for a loan, the block's length */
    uint32_t start;  /* within the message */
    unsigned bytes : 31;
    unsigned lent : 1; /* the piece is the block's address */
} Entry;

typedef struct {
    const Blocks *blocks;
    bool alone;    /* the only writer */
    bool swaps;    /* an alltoall in place */
    float copies;  /* that a loan would save waiting for; 0 if there may be none */
    size_t offset; /* of the next piece, in every block */
} Dealer;

static inline bool is_lent(const Dealer *dealer, const Buffer *block) {
    return block->bytes >= DIRECT_FROM_BYTES && direct_pays(block, dealer->copies);
}

/* The length of this round's pieces: all must fit in one message, and readers who have nothing to
 * write should start early. `total` gets a bound on their sum. */
static inline size_t measure_pieces(const Channel *channel, const Dealer *dealer, size_t *total) {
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
    /* Both ranks of a pair must then cut alike, to post each piece before the other's replaces it.
     */
    if (dealer->swaps)
        unfinished = channel->size - 1;
    else if (sum <= PIECE_MIN_BYTES)
        return PIECE_MIN_BYTES;
    size_t piece = ALLTOALL_PIECE_BYTES,
           room = MESSAGE_MAX_BYTES - channel->size * (sizeof(Entry) + LINE_BYTES);
    if (dealer->alone && !wait_crowded)
        piece = LESSER(GREATER(longest / 8, PIECE_MIN_BYTES), SCATTER_PIECE_BYTES);
    piece = LESSER(piece, room / unfinished) & -(size_t)LINE_BYTES;
    if (sum > PIECE_MIN_BYTES)
        *total = LESSER(sum, piece * unfinished) + unfinished * LINE_BYTES;
    return piece;
}

/* Returns the note's flags. */
static inline unsigned post_pieces(Channel *channel, Dealer *dealer) {
    size_t total, piece = measure_pieces(channel, dealer, &total);
    size_t used = (channel->size - 1) * sizeof(Entry);
    char *message = channel_claim(channel, used + total);
    unsigned flags = 0;
    for (int distance = 1; distance < channel->size; distance++) {
        Buffer block = blocks_at(dealer->blocks, peer_after(channel, distance));
        Entry entry = {.offset = dealer->offset, .start = used};
        bool lent = is_lent(dealer, &block);
        if (lent && dealer->offset == 0) {
            entry = (Entry){block.bytes, used, sizeof block.address, true};
            memcpy(message + used, &block.address, sizeof block.address);
            flags |= NOTE_LENT;
        } else if (!lent && block.bytes > dealer->offset) {
            /* Long copies are faster between whole cache lines. */
            if (total > PIECE_MIN_BYTES)
                entry.start = used += -used % LINE_BYTES;
            entry.bytes = LESSER(piece, block.bytes - dealer->offset);
            channel_fill(message + used, &block, dealer->offset, entry.bytes);
            flags |= dealer->offset + piece < block.bytes ? NOTE_MORE : 0;
        }
        memcpy(message + (distance - 1) * sizeof entry, &entry, sizeof entry);
        used += entry.bytes;
    }
    channel_post(channel, message, used, flags);
    dealer->offset += piece;
    return flags;
}

/* Returns the note's flags. */
static inline unsigned take_piece(Channel *channel, int peer, Buffer target, Attempt *attempt) {
    const Note *note =
        channel_await(channel, peer, (channel->size - 1) * (sizeof(Entry) + target.bytes));
    const char *message = channel_data(channel, peer, note), *address;
    int distance = channel->rank - peer + (channel->rank < peer ? channel->size : 0);
    Entry entry;
    memcpy(&entry, message + (distance - 1) * sizeof entry, sizeof entry);
    if (entry.lent) {
        memcpy(&address, message + entry.start, sizeof address);
        loan_read(channel, peer, address, entry.offset, &target, attempt);
    } else {
        attempt->truncated |=
            !buffer_write(&target, entry.offset, entry.bytes, message + entry.start);
    }
    return note->flags;
}

static inline Attempt deal(Channel *channel, Dealer dealer, const Blocks *receive, int root,
                           bool in_place) {
    bool all = root == EVERYONE, writes = all || root == channel->rank;
    Attempt attempt = {0};
    for (unsigned flags = NOTE_MORE, round = 0; flags & NOTE_MORE; round++) {
        flags = writes ? post_pieces(channel, &dealer)
                       : take_piece(channel, root, blocks_at(receive, 0), &attempt);
        /* Its own block, while the others are busy: with the first round, or a lone writer's last.
         */
        if (writes && !in_place && (all ? round == 0 : !(flags & NOTE_MORE))) {
            Buffer from = blocks_at(dealer.blocks, channel->rank);
            Buffer to = blocks_at(receive, all ? channel->rank : 0);
            attempt.truncated |= !buffer_copy(&to, &from, 0, from.bytes);
        }
        for (int distance = channel->size - 1; all && distance > 0; distance--) {
            int peer = peer_after(channel, distance);
            flags |= take_piece(channel, peer, blocks_at(receive, peer), &attempt);
        }
        attempt.lent |= flags & NOTE_LENT;
        channel_finish(channel);
    }
    return attempt;
}

int shm_deal(Channel *channel, const Blocks *send, const Blocks *receive, int root, bool in_place) {
    Dealer dealer = {
        .blocks = send, .alone = root != EVERYONE, .swaps = root == EVERYONE && in_place};
    /* A lone writer copies every block in turn, while its readers could all read at once. */
    float copies = dealer.alone && !wait_crowded ? (float)channel->size : 2;
    Attempt attempt;
    do {
        dealer.copies = channel->lends && !dealer.swaps ? copies : 0;
        attempt = deal(channel, dealer, receive, root, in_place);
    } while (attempt.lent && !loan_settle(channel, &attempt));
    return truncated_unless(!attempt.truncated);
}
