#include "shim/shm/loan.h"

#include "base/memory.h"
#include "shim/shm/direct.h"

OUT_OF_LINE void loan_read(const Channel *channel, int peer, const char *address, size_t bytes,
                           const Buffer *target, Attempt *attempt) {
    attempt->truncated |= bytes > target->bytes;
    attempt->refused |= !direct_read(channel->boxes[peer]->pid, address, bytes, target);
}

OUT_OF_LINE bool loan_settle(Channel *channel, const Attempt *attempt) {
    channel_post(channel, channel_claim(channel, 0), 0, attempt->refused ? NOTE_REFUSED : 0);
    for (int peer = 0; peer < channel->size; peer++)
        if (channel_await(channel, peer, 0)->flags & NOTE_REFUSED)
            channel->lends = false;
    channel_finish(channel);
    return channel->lends;
}
