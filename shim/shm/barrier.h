/* The flat barrier. No rank can be two barriers ahead of another, so two stamps in one cache line
 * take turns, and there is no room to win back. */
#pragma once

#include "shim/shm/channel.h"

static inline Note *barrier_note(const Channel *channel, Mailbox *mailbox) {
    return (Note *)mailbox->barrier_notes[channel->barriers % 2];
}

static inline void barrier_arrive(Channel *channel) {
    channel->barriers++;
    atomic_store_explicit(&barrier_note(channel, channel->own)->call, channel->call,
                          memory_order_release);
}

/* `distance` starts at 1. Returns whether all have arrived. */
static inline bool barrier_advance(Channel *channel, int *distance) {
    for (; *distance < channel->size; ++*distance) {
        int peer = peer_after(channel, *distance);
        const Note *note = barrier_note(channel, channel->peers[peer].mailbox);
        TRACE_POLL(channel, peer, STREAM_INPUT);
        if (atomic_load_explicit(&note->call, memory_order_acquire) != channel->call) {
            channel->awaited = (Awaited){.peer = peer, .note = note, .call = channel->call};
            return false;
        }
    }
    return true;
}
