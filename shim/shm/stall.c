#include "shim/shm/stall.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { OVERFLOW_STEP_BYTES = 1 << 20, OVERFLOW_TOTAL_BYTES = 16 << 20 };

static uint64_t kind_of(const Channel *channel) {
    return (uint64_t)channel->signature << 32 | channel->shape;
}

/* The epoch is 0 while the kind changes, so a peer that reads it before and after sees a pair. */
static void publish(const Channel *channel) {
    Mailbox *own = channel->own;
    if (own->stalled_epoch == channel_epoch(channel) && own->stalled_kind == kind_of(channel))
        return;
    own->stalled_epoch = 0;
    own->stalled_kind = kind_of(channel);
    own->stalled_epoch = channel_epoch(channel);
}

/* A peer that left without the awaited note either saw lengths differ, or had a shorter message. */
static bool left_over_lengths(const Channel *channel, Mailbox *mailbox) {
    const Note *first =
        note_at(channel, mailbox, STREAM_INPUT, slot_of(STREAM_INPUT, channel->call, 0));
    return channel->numbered &&
           (mailbox->failed_call >= channel->call ||
            (note_has_stamp(first, channel->call, 0) && first->signature == channel->signature));
}

Stall stall_examine(Channel *channel) {
    const Awaited *awaited = &channel->awaited;
    const Peer *peer = &channel->peers[awaited->peer];
    Mailbox *mailbox = peer->mailbox;
    publish(channel);
    if (channel_retry_is_ambiguous(channel))
        return STALL_RETRY;
    uint64_t epoch = mailbox->stalled_epoch, kind = mailbox->stalled_kind;
    if (channel->numbered && epoch == channel_epoch(channel) && epoch == mailbox->stalled_epoch &&
        kind != kind_of(channel))
        return kind >> 32 == channel->signature ? STALL_LENGTHS : STALL_MISMATCH;
    if (!awaited->note)
        return STALL_ORDINARY;

    /* The note may have come just before the peer left, so it is looked at last. */
    bool has_left = epoch > channel_epoch(channel) || mailbox->done >= channel->call ||
                    mailbox->tenancy != peer->tenancy;
    if (!awaited->refused && note_has_stamp(awaited->note, awaited->call, awaited->chunk))
        return STALL_ORDINARY;
    if (!awaited->refused && mailbox->overflow_call >= channel->call)
        return STALL_OVERFLOW;
    if (!awaited->refused && !has_left)
        return STALL_ORDINARY;
    return left_over_lengths(channel, mailbox) ? STALL_LENGTHS : STALL_MISMATCH;
}

void channel_abandon(Channel *channel) {
    for (int peer = 0; peer < channel->size; peer++)
        channel->peers[peer].lent = channel->peers[peer].refused = false;
    channel->own->failed_call = channel->call;
    channel_finish(channel, false);
}

void channel_skip(Channel *channel, uint32_t signature) {
    channel_begin(channel, signature, 0, true);
    channel->skipped_call = channel->call;
    channel_finish(channel, false);
}

void channel_notice_retry(Channel *channel, uint32_t signature) {
    channel->may_be_retry =
        channel->skipped_call + 1 == channel->call && signature == channel->signature;
    channel->discarded = false;
}

bool channel_retry_is_ambiguous(const Channel *channel) {
    if (!channel->may_be_retry)
        return false;
    uint64_t call = channel->skipped_call;
    bool went_ahead = channel->discarded;
    for (int peer = 0; peer < channel->size; peer++)
        went_ahead |= note_has_stamp(note_at(channel, channel->peers[peer].mailbox, STREAM_INPUT,
                                             slot_of(STREAM_INPUT, call, 0)),
                                     call, 0);
    return went_ahead;
}

void channel_allow_overflow(Channel *channel) {
    if (channel->awaited.note || channel->overflow_total >= OVERFLOW_TOTAL_BYTES ||
        channel->overflow_credit >= OVERFLOW_MAX_BYTES + OVERFLOW_ENVELOPE_BYTES)
        return;
    channel->overflow_credit = OVERFLOW_STEP_BYTES;
    channel->overflow_total += OVERFLOW_STEP_BYTES;
}

Overflow *overflow_create(size_t payload_bytes) {
    return allocate(1, overflow_bytes(payload_bytes));
}
