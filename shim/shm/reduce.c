/* Reductions, folded straight out of the peers' mailboxes, in one of three ways:
 *
 *   flat     each rank that wants the result folds all the inputs
 *   climb    on large nodes, small inputs climb a tree that follows the caches
 *   sliced   each rank folds one slice of large inputs, and posts the result
 *
 * In all three, every rank's first note has the length of its input. If those differ, all who see
 * it stop after that round, so even ranks that chose different ways stay in step. */
#include "shim/shm/shm.h"

#include "base/memory.h"
#include "shim/job.h"
#include "shim/shm/stream.h"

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

/* Folds into `spare`, and returns it. */
static const char *fold_into_spare(Channel *channel, const Reduction *reduction, size_t from,
                                   size_t bytes, char *spare) {
    if (reduction->input.layout)
        buffer_read(&reduction->input, from, bytes, spare);
    channel->inputs[channel->rank] =
        reduction->input.layout ? spare : address_plus(reduction->input.address, (MPI_Aint)from);
    fold_all(reduction->folder, spare, channel->inputs, channel->size, bytes);
    return spare;
}

OUT_OF_LINE static void fold_indirectly(Channel *channel, const Reduction *reduction, size_t from,
                                        size_t to, size_t bytes) {
    alignas(LINE_BYTES) char spare[SHM_SLICE_BYTES];
    buffer_write(&reduction->output, to, bytes,
                 fold_into_spare(channel, reduction, from, bytes, spare));
}

/* Folds the peers' pieces in `inputs` with this rank's input at `from`, into its output at `to`.
 * Kernels take plain bytes, and allow no overlap but an exact one. */
static inline void fold_piece(Channel *channel, const Reduction *reduction, size_t from, size_t to,
                              size_t bytes) {
    const Buffer *input = &reduction->input, *output = &reduction->output;
    if (input->layout || output->layout || (from != to && input->address == output->address)) {
        fold_indirectly(channel, reduction, from, to, bytes);
    } else if (bytes) {
        channel->inputs[channel->rank] = input->address + from;
        fold_all(reduction->folder, output->address + to, channel->inputs, channel->size, bytes);
    }
}

static int reduce_flat(Channel *channel, const Reduction *reduction, int root) {
    Buffer input = reduction->input;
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
            if (peer != channel->rank)
                channel->inputs[peer] =
                    stream_read(channel, peer, channel_note(channel, peer), cut, chunk);
        fold_piece(channel, reduction, offset, offset, cut_length(cut, chunk));
        stream_acknowledge(channel, chunk + 1);
        if (root == EVERYONE)
            stream_write(channel, &stream, stream_lead(&stream, chunk + 1));
    }
    channel_finish(channel);
    return truncated_unless(agree);
}

OUT_OF_LINE static int reduce_climbing(Channel *channel, const Reduction *reduction, int root) {
    size_t bytes = reduction->input.bytes;
    char *partial = channel_claim(channel, bytes);
    bool agree = true;
    buffer_read(&reduction->input, 0, bytes, partial);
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
        agree = top->bytes == bytes &&
                buffer_write(&reduction->output, 0, bytes, channel_data(channel, 0, top));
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
    for (int peer = 0; peer < channel->size; peer++) {
        size_t bytes = peer == channel->rank ? 0 : piece_bytes(pass, peer);
        channel_fill(at, &reduction->input, pass->shares[peer] + pass->offset, bytes);
        at += bytes;
    }
    channel_post(channel, message, reduction->input.bytes, 0);
    if (!lengths_agree(channel, reduction->input.bytes))
        return false;
    for (int peer = 0; peer < channel->size; peer++)
        if (peer != channel->rank)
            channel->inputs[peer] = channel_data(channel, peer, channel_note(channel, peer)) +
                                    before_own -
                                    (peer < channel->rank ? piece_bytes(pass, peer) : 0);
    return true;
}

/* Folds this rank's piece, and gives it to those who want the result. */
static void fold_and_share(Channel *channel, const Reduction *reduction, const Pass *pass,
                           int root) {
    bool wants = root == EVERYONE || root == channel->rank;
    size_t bytes = piece_bytes(pass, channel->rank);
    size_t own = pass->shares[channel->rank] + pass->offset;
    alignas(LINE_BYTES) char spare[SHM_SLICE_BYTES];
    if (wants)
        fold_piece(channel, reduction, own, own, bytes);
    else
        fold_into_spare(channel, reduction, own, bytes, spare);
    channel_finish(channel);
    if (root != channel->rank) {
        Buffer result = wants ? reduction->output : buffer_plain(spare, bytes);
        char *message = channel_claim(channel, bytes);
        channel_fill(message, &result, wants ? own : 0, bytes);
        channel_post(channel, message, bytes, 0);
    }
    for (int distance = 1; wants && distance < channel->size; distance++) {
        int peer = peer_after(channel, distance);
        buffer_write(&reduction->output, pass->shares[peer] + pass->offset, piece_bytes(pass, peer),
                     channel_data(channel, peer, channel_await(channel, peer, 0)));
    }
    channel_finish(channel);
}

/* In place, the result moves down over inputs that this pass or an earlier one has posted. */
static void fold_and_keep(Channel *channel, const Reduction *reduction, const Pass *pass) {
    fold_piece(channel, reduction, pass->shares[channel->rank] + pass->offset, pass->offset,
               piece_bytes(pass, channel->rank));
    channel_finish(channel);
}

OUT_OF_LINE static int reduce_sliced(Channel *channel, const Reduction *reduction, bool scatters,
                                     int root) {
    size_t element = element_bytes(reduction), longest = 0;
    size_t length = LESSER(SHM_PASS_BYTES / GREATER(channel->size - 1, 1), SHM_SLICE_BYTES);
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

/* Slicing shares the folding out, but makes everyone wait twice. A short message stays whole for a
 * user's operation, as some rely on that. */
static bool slicing_pays(const Channel *channel, const Reduction *reduction, int root) {
    size_t bytes = reduction->input.bytes;
    if (channel->size == 2 || (root != EVERYONE && wait_crowded))
        return false;
    bool all_fold_at_once = root == EVERYONE && !wait_crowded && reduction->folder->kernel;
    return bytes > CHUNK_MIN_BYTES || (all_fold_at_once && bytes * channel->size > SHM_SLICE_BYTES);
}

int shm_reduce(Channel *channel, const Reduction *reduction, int root) {
    const Folder *folder = reduction->folder;
    bool large_node = channel->size > CHANNEL_FLAT_RANKS;
    bool any_order = folder->commutative && (folder->exact || !job.options.reproducible);
    if (large_node && any_order && reduction->input.bytes <= CHUNK_MIN_BYTES)
        return reduce_climbing(channel, reduction, root);
    if (!slicing_pays(channel, reduction, root))
        return reduce_flat(channel, reduction, root);
    size_t element = element_bytes(reduction), elements = reduction->input.bytes / element;
    for (int peer = 0; peer <= channel->size; peer++)
        channel->offsets[peer] = elements * peer / channel->size * element;
    return reduce_sliced(channel, reduction, false, root);
}
