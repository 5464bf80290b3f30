#include "shim/shm/reduction.h"

#include "base/memory.h"

typedef struct {
    size_t offset, bytes;
    int top;
    const Role *role;
} Chunk;

static void reduction_cut(Reduction *reduction, const Channel *channel, size_t wanted) {
    size_t total = reduction->input.bytes, longest = total;
    if (reduction->by_shares) {
        longest = 0;
        for (int peer = 0; peer < channel->size; peer++)
            longest = GREATER(longest, channel->offsets[peer + 1] - channel->offsets[peer]);
    }
    size_t length = channel_cut(channel, total, wanted).length;
    if (longest > length) {
        size_t element = reduction->reducer->element_bytes;
        length = GREATER(length / element, 1) * element;
    }
    reduction->chunk_bytes = length;
    reduction->chunks =
        cut_count((Cut){longest, length}) * (reduction->by_shares ? channel->size : 1);
}

void reduction_start(Reduction *reduction, const Channel *channel, const NodeTask *task) {
    bool scatters = collective_has(task->collective, SENDS_EACH);
    /* Field by field, since clearing it all first would add a tenth to a short call. */
    reduction->reducer = task->reducer;
    reduction->input = reduction->output = (Buffer){0};
    reduction->output_from = scatters ? channel->offsets[channel->rank] : 0;
    reduction->roles = task->roles;
    reduction->algorithm = task->algorithm;
    reduction->root = task->root;
    reduction->by_shares = scatters && task->algorithm == SHM_SLICED;
    reduction->chunk_bytes = reduction->posted = reduction->folded = reduction->copied = 0;
    reduction->chunks = 1;
    if (collective_has(task->collective, NO_DATA))
        return;
    reduction->input = blocks_at(task->send, 0);
    if (task->root == EVERYONE || task->root == channel->rank)
        reduction->output = blocks_at(task->receive, 0);
    reduction_cut(reduction, channel, task->chunk_bytes);
}

static Chunk reduction_chunk(const Reduction *reduction, const Channel *channel, uint32_t index) {
    const Roles *roles = reduction->roles;
    Chunk chunk = {.top = GREATER(reduction->root, 0)};
    Cut cut = {reduction->input.bytes, reduction->chunk_bytes};
    if (reduction->by_shares) {
        chunk.top = (int)(index % channel->size);
        chunk.offset = channel->offsets[chunk.top];
        cut.bytes = channel->offsets[chunk.top + 1] - chunk.offset;
        index /= channel->size;
    } else if (reduction->algorithm == SHM_SLICED) {
        chunk.top = roles->slice_tops[index % roles->slice_count];
    }
    chunk.offset += cut_offset(cut, index);
    chunk.bytes = cut_bytes(cut, index);
    chunk.role = reduction->algorithm == SHM_FLAT ? &roles->flat : &roles->under[chunk.top];
    return chunk;
}

/* Shares of different lengths leave some chunks empty. The first of each still compares lengths. */
static bool chunk_is_skipped(const Channel *channel, const Chunk *chunk, uint32_t index) {
    return !chunk->bytes && index >= (uint32_t)channel->size;
}

/* With one top, a rank is a leaf or a leader throughout, so one stream carries all that goes up. */
static Stream upward_stream(const Reduction *reduction, bool is_partial) {
    return is_partial && reduction->algorithm == SHM_SLICED ? STREAM_FOLDED : STREAM_INPUT;
}

/* Narrows a chunk to what this rank's output holds of it, and returns how much it skipped. */
static size_t chunk_clip(const Reduction *reduction, Chunk *chunk) {
    size_t end =
        LESSER(chunk->offset + chunk->bytes, reduction->output_from + reduction->output.bytes);
    size_t from = GREATER(chunk->offset, reduction->output_from), skipped = from - chunk->offset;
    chunk->offset = from;
    chunk->bytes = end > from ? end - from : 0;
    return chunk->bytes ? skipped : 0;
}

static void reduction_keep(const Reduction *reduction, Chunk chunk, const char *result) {
    size_t skipped = chunk_clip(reduction, &chunk);
    buffer_write(&reduction->output, chunk.offset - reduction->output_from, chunk.bytes,
                 result + skipped);
}

static bool reduction_post(Reduction *reduction, Channel *channel) {
    uint32_t index = reduction->posted;
    Chunk chunk = reduction_chunk(reduction, channel, index);
    bool is_flat = reduction->algorithm == SHM_FLAT;
    bool posts = is_flat ? reduction->root != channel->rank : chunk.role->child_count == 0;
    Readers readers = {.number = is_flat ? reduction->root : chunk.role->parent};
    if (posts && !chunk_is_skipped(channel, &chunk, index) &&
        !outbox_put(channel, STREAM_INPUT, index, readers, &reduction->input, chunk.offset,
                    chunk.bytes, reduction->input.bytes))
        return false;
    reduction->posted++;
    return true;
}

static const Note *reduction_find(const Reduction *reduction, Channel *channel, int writer,
                                  Stream stream, uint32_t index, size_t bytes, unsigned *faults) {
    const Note *note = channel_find(channel, writer, stream, index, bytes);
    if (!note || (note->total == reduction->input.bytes && note->bytes == bytes))
        return note;
    *faults |= FAULT_TRUNCATED | FAULT_ABANDONED;
    return NULL;
}

/* Points the channel's `inputs` at the children's notes, if all are there. */
static bool reduction_collect(const Reduction *reduction, Channel *channel, const Chunk *chunk,
                              unsigned *faults) {
    const Role *role = chunk->role;
    bool has_all = true;
    for (int term = 0; term <= role->child_count; term++) {
        if (term == role->own_term)
            continue;
        const Note *note = reduction_find(reduction, channel, role->terms[term].peer,
                                          upward_stream(reduction, role->terms[term].is_partial),
                                          reduction->folded, chunk->bytes, faults);
        if (note)
            channel->inputs[term] = (const char *)note;
        has_all &= note != NULL;
    }
    return has_all;
}

static void reduction_fold_into(const Reduction *reduction, Channel *channel, const Chunk *chunk,
                                size_t skipped, Buffer out) {
    const Role *role = chunk->role;
    if (!chunk->bytes)
        return;
    for (int term = 0; term <= role->child_count; term++)
        if (term != role->own_term)
            channel->inputs[term] = channel_take(channel, role->terms[term].peer,
                                                 (const Note *)channel->inputs[term], true) +
                                    skipped;
    Buffer own = buffer_part(&reduction->input, chunk->offset, chunk->bytes);
    if (role->child_count == 1) {
        reducer_fold_pair(reduction->reducer, out, own, channel->inputs[!role->own_term],
                          role->own_term == 0);
        return;
    }
    reducer_fold_terms(reduction->reducer, &(Fold){role->child_count + 1, role->own_term,
                                                   role->terms, channel->inputs, own, out});
}

/* Who reads what this rank folds. False if nobody does. */
static bool reduction_readers(const Reduction *reduction, const Channel *channel, const Role *role,
                              Readers *readers) {
    if (role->parent >= 0)
        *readers = (Readers){NULL, role->parent, CURSOR_INPUTS};
    else if (reduction->algorithm == SHM_FLAT || reduction->by_shares ||
             reduction->root == channel->rank)
        return false;
    else if (reduction->root == EVERYONE)
        *readers = (Readers){role->children, role->child_count, CURSOR_RESULTS};
    else
        *readers = (Readers){NULL, reduction->root, CURSOR_RESULTS};
    return true;
}

/* A top that wants the result reads it from where it is likely to be in the cache. */
static void reduction_fold_draft(const Reduction *reduction, Channel *channel, Chunk chunk,
                                 Draft draft, Readers readers) {
    Chunk kept = chunk;
    chunk_clip(reduction, &kept);
    bool is_top = chunk.role->parent < 0;
    if (is_top && chunk.bytes >= COPY_LONG_BYTES && kept.bytes == chunk.bytes &&
        !reduction->output.map) {
        Buffer out =
            buffer_part(&reduction->output, chunk.offset - reduction->output_from, chunk.bytes);
        out.store = STORE_PLAIN;
        reduction_fold_into(reduction, channel, &chunk, 0, out);
        outbox_fill(channel, draft, readers, &out, 0, out.bytes);
        return;
    }
    Filling filling = outbox_begin_filling(channel, draft, readers, chunk.bytes);
    reduction_fold_into(reduction, channel, &chunk, 0, filling.room);
    outbox_end_filling(draft, &filling);
    if (is_top)
        reduction_keep(reduction, chunk, draft.data);
}

static bool reduction_fold_chunk(Reduction *reduction, Channel *channel, Chunk chunk) {
    Readers readers;
    if (!reduction_readers(reduction, channel, chunk.role, &readers)) {
        size_t skipped = chunk_clip(reduction, &chunk);
        reduction_fold_into(
            reduction, channel, &chunk, skipped,
            buffer_part(&reduction->output, chunk.offset - reduction->output_from, chunk.bytes));
        return true;
    }
    bool is_top = chunk.role->parent < 0;
    Stream stream = is_top ? STREAM_FOLDED : upward_stream(reduction, true);
    size_t total = reduction->input.bytes;
    Draft draft = outbox_reserve(channel, stream, reduction->folded, readers, chunk.bytes, total);
    if (!draft.note)
        return false;
    reduction_fold_draft(reduction, channel, chunk, draft, readers);
    outbox_post(channel, draft, reduction->folded, readers, chunk.bytes, total);
    return true;
}

/* In place, a result replaces an input, which must have been posted by then. */
static bool reduction_fold(Reduction *reduction, Channel *channel, unsigned *faults) {
    uint32_t index = reduction->folded;
    Chunk chunk = reduction_chunk(reduction, channel, index);
    bool folds = chunk.role->child_count > 0;
    if (reduction->algorithm == SHM_FLAT) {
        if (index == reduction->posted)
            return false;
        folds = reduction->root == EVERYONE || reduction->root == channel->rank;
    }
    if (folds && !chunk_is_skipped(channel, &chunk, index) &&
        !(reduction_collect(reduction, channel, &chunk, faults) &&
          reduction_fold_chunk(reduction, channel, chunk)))
        return false;
    if (++reduction->folded < reduction->chunks || reduction->algorithm != SHM_FLAT)
        channel_acknowledge(channel, CURSOR_INPUTS, reduction->folded);
    return true;
}

static bool reduction_has_results(const Reduction *reduction, const Channel *channel) {
    return reduction->algorithm != SHM_FLAT && !reduction->by_shares &&
           (reduction->root == EVERYONE || reduction->root == channel->rank);
}

static bool reduction_copy(Reduction *reduction, Channel *channel, unsigned *faults) {
    uint32_t index = reduction->copied;
    Chunk chunk = reduction_chunk(reduction, channel, index);
    const Role *role = chunk.role;
    if (chunk.top != channel->rank) {
        bool spreads = reduction->root == EVERYONE;
        int source = spreads ? role->parent : chunk.top;
        const Note *note = reduction_find(reduction, channel, source,
                                          source == chunk.top ? STREAM_FOLDED : STREAM_RELAYED,
                                          index, chunk.bytes, faults);
        Readers children = {role->children, role->child_count, CURSOR_RESULTS};
        if (!note)
            return false;
        const char *result =
            spreads && role->child_count
                ? outbox_relay(channel, STREAM_RELAYED, index, children, source, note)
                : channel_take(channel, source, note, false);
        if (!result)
            return false;
        reduction_keep(reduction, chunk, result);
    }
    channel_acknowledge(channel, CURSOR_RESULTS, ++reduction->copied);
    return true;
}

/* A result cannot come before this rank's own part in it, so it is not looked for until then. */
bool reduction_advance(Reduction *reduction, Channel *channel, unsigned *faults) {
    uint32_t chunks = reduction->chunks;
    bool has_results = reduction_has_results(reduction, channel);
    for (bool moved = true; moved;) {
        moved = reduction->posted < chunks && reduction_post(reduction, channel);
        moved |= reduction->folded < chunks && reduction_fold(reduction, channel, faults);
        moved |= has_results && reduction->copied < LESSER(reduction->posted, reduction->folded) &&
                 reduction_copy(reduction, channel, faults);
        if ((*faults & FAULT_ABANDONED) ||
            (has_results ? reduction->copied : LESSER(reduction->posted, reduction->folded)) ==
                chunks)
            return true;
    }
    return false;
}
