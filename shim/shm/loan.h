/* A call in which some writers lend their memory, to be read directly, instead of copying it. */
#pragma once

#include "shim/shm/channel.h"

/* What a rank has seen of one attempt at a call. Starts zeroed. */
typedef struct {
    bool lent;      /* some note had NOTE_LENT; all ranks see the same notes */
    bool refused;   /* this rank could not read what it was lent */
    bool truncated; /* a message was longer than its buffer */
} Attempt;

void loan_read(const Channel *channel, int peer, const char *address, size_t bytes,
               const Buffer *target, Attempt *attempt);

/* One more round, after which lenders may use their memory again. If anyone was refused, it returns
 * false on all ranks and the channel lends no more: the caller then repeats the call. */
bool loan_settle(Channel *channel, const Attempt *attempt);
