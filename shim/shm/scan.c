#include "shim/shm/scan.h"

void scan_start(Scan *scan, const Channel *channel, const NodeTask *task) {
    *scan = (Scan){task->reducer, blocks_at(task->send, 0), .heard = -1};
    if (task->receive->number)
        scan->output = blocks_at(task->receive, 0);
    size_t element = task->reducer->element_bytes;
    scan->cut = channel_cut(channel, scan->input.bytes, task->chunk_bytes);
    if (scan->cut.bytes > scan->cut.length)
        scan->cut.length = GREATER(scan->cut.length / element, 1) * element;
    scan->is_exclusive = task->collective == EXSCAN;
    scan->is_flat = task->algorithm == SHM_FLAT && channel->size <= GROUP_MAX_SUBGROUPS &&
                    scan->cut.bytes <= scan->cut.length;
}

/* NULL if it has not come, or if its writer has another length. */
static const Note *find_chunk(const Scan *scan, Channel *channel, int writer, unsigned *faults) {
    size_t bytes = cut_bytes(scan->cut, scan->chunk);
    const Note *note = channel_find(channel, writer, STREAM_INPUT, scan->chunk, bytes);
    if (!note || (note->total == scan->cut.bytes && note->bytes == bytes))
        return note;
    *faults |= FAULT_TRUNCATED | FAULT_ABANDONED;
    return NULL;
}

static void fold_flat(const Scan *scan, const Channel *channel) {
    Term terms[GROUP_MAX_SUBGROUPS];
    int count = channel->rank + !scan->is_exclusive;
    for (int term = 0; term < count; term++)
        terms[term] = (Term){term, .merges = term > 0};
    Buffer last = scan->input;
    if (scan->is_exclusive && count)
        last = buffer_plain(channel->inputs[count - 1], last.bytes);
    if (count == 1)
        buffer_copy(&scan->output, &last, 0, last.bytes);
    else if (count)
        reducer_fold_terms(scan->reducer,
                           &(Fold){count, count - 1, terms, channel->inputs, last, scan->output});
}

static bool advance_flat(Scan *scan, Channel *channel, unsigned *faults) {
    Readers readers = {.number = channel->rank + 2 == channel->size ? channel->rank + 1 : EVERYONE};
    if (scan->heard < 0 && channel->rank + 1 < channel->size &&
        !outbox_put_part(channel, 0, readers, &scan->input, scan->cut))
        return false;
    for (scan->heard = GREATER(scan->heard, 0); scan->heard < channel->rank; scan->heard++) {
        const Note *note = find_chunk(scan, channel, scan->heard, faults);
        if (!note)
            return false;
        channel->inputs[scan->heard] = channel_take(channel, scan->heard, note, true);
    }
    fold_flat(scan, channel);
    return true;
}

/* `before` is the fold of the earlier ranks' chunks, or NULL on the first rank. The last has no
 * draft.
 */
static void fold_chunk(const Scan *scan, Channel *channel, const char *before, Draft draft) {
    size_t offset = cut_offset(scan->cut, scan->chunk), bytes = cut_bytes(scan->cut, scan->chunk);
    Buffer own = buffer_part(&scan->input, offset, bytes), passed = own;
    Buffer out = buffer_part(&scan->output, offset, bytes);
    Readers next = {.number = channel->rank + 1};
    if (before && !scan->is_exclusive) {
        reducer_fold_pair(scan->reducer, out, own, before, false);
        passed = out;
    }
    if (draft.note && before && scan->is_exclusive) {
        Filling filling = outbox_begin_filling(channel, draft, next, bytes);
        reducer_fold_pair(scan->reducer, filling.room, own, before, false);
        outbox_end_filling(draft, &filling);
    } else if (draft.note) {
        outbox_fill(channel, draft, next, &passed, 0, bytes);
    }
    if (draft.note)
        outbox_post(channel, draft, scan->chunk, next, bytes, scan->cut.bytes);
    if (before && scan->is_exclusive)
        buffer_write(&out, 0, bytes, before);
    else if (!before && !scan->is_exclusive)
        buffer_copy(&out, &own, 0, bytes);
}

static bool advance_chain(Scan *scan, Channel *channel, unsigned *faults) {
    int rank = channel->rank;
    while (scan->chunk < cut_count(scan->cut)) {
        const Note *note = rank ? find_chunk(scan, channel, rank - 1, faults) : NULL;
        if (rank && !note)
            return false;
        Draft draft = {0};
        if (rank + 1 < channel->size) {
            draft =
                outbox_reserve(channel, STREAM_INPUT, scan->chunk, (Readers){.number = rank + 1},
                               cut_bytes(scan->cut, scan->chunk), scan->cut.bytes);
            if (!draft.note)
                return false;
        }
        fold_chunk(scan, channel, note ? channel_take(channel, rank - 1, note, true) : NULL, draft);
        if (++scan->chunk < cut_count(scan->cut))
            channel_acknowledge(channel, CURSOR_INPUTS, scan->chunk);
    }
    return true;
}

bool scan_advance(Scan *scan, Channel *channel, unsigned *faults) {
    return (scan->is_flat ? advance_flat : advance_chain)(scan, channel, faults);
}
