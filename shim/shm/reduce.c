/* Reductions, folded straight out of the peers' mailboxes, in one of three ways:
 *
 *   flat     each rank that wants the result folds all the inputs
 *   climb    on large nodes, small inputs climb a tree that follows the caches
 *   sliced   each rank folds one slice of large inputs, and posts the result
 *
 * In all three, every rank's first note has the length of its input. If those differ, all who see
 * it stop after that round, so even ranks that chose different ways stay in step. */
#include "shim/shm/shm.h"

#include "shim/job.h"
#include "shim/shm/stream.h"
#include "topo/memory.h"

#define MISMATCH UINT64_MAX

static size_t element_bytes(const Reduction *reduction) {
    return GREATER(reduction->folder->layout->size, 1);
}

static bool lengths_agree(const Channel *channel, size_t bytes) {
    bool agree = true;
    for (int distance = 1; distance < channel->size; distance++)
        agree &= channel_await(channel, peer_after(channel, distance), bytes)->bytes == bytes;
    return agree;
}

static int reduce_flat(Channel *channel, const Reduction *reduction, int root) {
    Buffer input = buffer_plain(reduction->input, reduction->bytes);
    Stream stream = {&input, stream_cut(input.bytes, element_bytes(reduction)), root, 0, 0};
    const Cut *cut = &stream.cut;
    bool agree = true;
    if (root == channel->rank)
        channel_post(channel, channel_claim(channel, 0), input.bytes, 0);
    else
        stream_write(channel, &stream, root == EVERYONE ? stream_lead(&stream, 0) : SIZE_MAX);

    bool folds = root == EVERYONE || root == channel->rank;
    if (folds)
        agree = lengths_agree(channel, input.bytes);
    for (size_t chunk = 0; folds && agree && chunk < cut->chunks && input.bytes; chunk++) {
        size_t offset = chunk * cut->length;
        for (int peer = 0; peer < channel->size; peer++)
            channel->inputs[peer] =
                peer == channel->rank
                    ? reduction->input + offset
                    : stream_read(channel, peer, channel_note(channel, peer), cut, chunk);
        fold_all(reduction->folder, reduction->output + offset, channel->inputs, channel->size,
                 cut_length(cut, chunk));
        stream_acknowledge(channel, chunk + 1);
        if (root == EVERYONE)
            stream_write(channel, &stream, stream_lead(&stream, chunk + 1));
    }
    channel_finish(channel);
    return truncated_unless(agree);
}

OUT_OF_LINE static int reduce_climbing(Channel *channel, const Reduction *reduction, int root) {
    size_t bytes = reduction->bytes;
    Buffer input = buffer_plain(reduction->input, bytes);
    char *partial = channel_claim(channel, bytes);
    bool agree = true;
    buffer_read(&input, 0, bytes, partial);
    for (int i = 0; i < channel->child_count; i++) {
        int child = channel->children[i];
        const Note *note = channel_await(channel, child, bytes);
        agree &= note->bytes == bytes;
        if (agree)
            fold(reduction->folder, partial, partial, channel_data(channel, child, note), bytes);
    }
    channel_post(channel, partial, agree ? bytes : MISMATCH, 0);
    if (root == EVERYONE || root == channel->rank) {
        const Note *top = channel_await(channel, 0, bytes);
        Buffer output = buffer_plain(reduction->output, bytes);
        agree =
            top->bytes == bytes && buffer_write(&output, 0, bytes, channel_data(channel, 0, top));
    }
    channel_finish(channel);
    return truncated_unless(agree);
}

/* One stretch of every peer's share: `length` bytes from `offset` within it, or what is left. */
typedef struct {
    const size_t *shares;
    size_t offset, length;
} Pass;

static size_t piece_bytes(const Pass *pass, int peer) {
    size_t share = pass->shares[peer + 1] - pass->shares[peer];
    return LESSER(pass->length, share - LESSER(share, pass->offset));
}

/* Posts a piece of each other peer's share, and points `inputs` at the pieces of this rank's.
 * The message lacks its writer's own piece. The round stays open. */
static bool exchange_pieces(Channel *channel, const Reduction *reduction, const Pass *pass) {
    size_t total = 0, before_own = 0;
    for (int peer = 0; peer < channel->size; peer++) {
        before_own = peer == channel->rank ? total : before_own;
        total += peer == channel->rank ? 0 : piece_bytes(pass, peer);
    }
    char *message = channel_claim(channel, total), *at = message;
    Buffer input = buffer_plain(reduction->input, reduction->bytes);
    for (int peer = 0; peer < channel->size; peer++) {
        size_t bytes = peer == channel->rank ? 0 : piece_bytes(pass, peer);
        buffer_read(&input, pass->shares[peer] + pass->offset, bytes, at);
        at += bytes;
    }
    channel_post(channel, message, reduction->bytes, 0);
    if (!lengths_agree(channel, reduction->bytes))
        return false;
    for (int peer = 0; peer < channel->size; peer++)
        channel->inputs[peer] =
            peer == channel->rank
                ? address_plus(reduction->input, (MPI_Aint)(pass->shares[peer] + pass->offset))
                : channel_data(channel, peer, channel_note(channel, peer)) + before_own -
                      (peer < channel->rank ? piece_bytes(pass, peer) : 0);
    return true;
}

/* Folds this rank's piece, and gives it to those who want the result. */
static void fold_and_share(Channel *channel, const Reduction *reduction, const Pass *pass,
                           int root) {
    bool wants = root == EVERYONE || root == channel->rank;
    Buffer output = buffer_plain(reduction->output, reduction->bytes);
    size_t bytes = piece_bytes(pass, channel->rank),
           own = pass->shares[channel->rank] + pass->offset;
    char spare[SHM_SLICE_BYTES];
    Buffer result =
        buffer_plain(wants ? address_plus(output.address, (MPI_Aint)own) : spare, bytes);
    fold_all(reduction->folder, result.address, channel->inputs, channel->size, bytes);
    channel_finish(channel);
    if (root != channel->rank) {
        char *message = channel_claim(channel, bytes);
        channel_fill(message, &result, 0, bytes);
        channel_post(channel, message, bytes, 0);
    }
    for (int distance = 1; wants && distance < channel->size; distance++) {
        int peer = peer_after(channel, distance);
        buffer_write(&output, pass->shares[peer] + pass->offset, piece_bytes(pass, peer),
                     channel_data(channel, peer, channel_await(channel, peer, 0)));
    }
    channel_finish(channel);
}

/* In place, the result moves down over inputs that are already posted, but may overlap its own. */
static void fold_and_keep(Channel *channel, const Reduction *reduction, const Pass *pass) {
    size_t bytes = piece_bytes(pass, channel->rank);
    char *result = address_plus(reduction->output, (MPI_Aint)pass->offset);
    if (bytes && reduction->output == reduction->input)
        channel->inputs[channel->rank] = memmove(result, channel->inputs[channel->rank], bytes);
    fold_all(reduction->folder, result, channel->inputs, channel->size, bytes);
    channel_finish(channel);
}

OUT_OF_LINE static int reduce_sliced(Channel *channel, const Reduction *reduction, bool scatters,
                                     int root) {
    size_t element = element_bytes(reduction), longest = 0;
    size_t length = LESSER(SHM_PASS_BYTES / (channel->size - 1), SHM_SLICE_BYTES);
    Pass pass = {.shares = channel->offsets, .length = GREATER(length / element, 1) * element};
    for (int peer = 0; peer < channel->size; peer++)
        longest = GREATER(longest, pass.shares[peer + 1] - pass.shares[peer]);
    do {
        if (!exchange_pieces(channel, reduction, &pass)) {
            channel_finish(channel);
            return MPI_ERR_TRUNCATE;
        }
        if (scatters)
            fold_and_keep(channel, reduction, &pass);
        else
            fold_and_share(channel, reduction, &pass, root);
        pass.offset += pass.length;
    } while (pass.offset < longest);
    return MPI_SUCCESS;
}

int shm_reduce_scatter(Channel *channel, const Reduction *reduction) {
    return reduce_sliced(channel, reduction, true, EVERYONE);
}

int shm_reduce(Channel *channel, const Reduction *reduction, int root) {
    const Folder *folder = reduction->folder;
    bool large_node = channel->size > SHM_FLAT_RANKS;
    bool any_order = folder->commutative && (folder->exact || !job.options.reproducible);
    if (large_node && any_order && reduction->bytes <= CHUNK_MIN_BYTES)
        return reduce_climbing(channel, reduction, root);
    /* Slicing shares the work out, but makes everyone wait twice; a lone root on crowded processors
     * has no less to do for it. */
    bool flat = reduction->bytes <= CHUNK_MIN_BYTES || channel->size == 2 ||
                (root != EVERYONE && wait_crowded);
    if (flat)
        return reduce_flat(channel, reduction, root);
    size_t element = element_bytes(reduction), elements = reduction->bytes / element;
    for (int peer = 0; peer <= channel->size; peer++)
        channel->offsets[peer] = elements * peer / channel->size * element;
    return reduce_sliced(channel, reduction, false, root);
}
