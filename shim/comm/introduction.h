/* How the members of a communicator tell each other what they have taken for it. */
#pragma once

#include "shim/comm/communicator.h"
#include "shim/shm/arena.h"

typedef struct {
    Ticket ticket;
    TagRange tags;
    int world_rank;
} Introduction;

/* Collective over the world, before any constructor. */
void introductions_start(void);

/* Whether the members of a communicator that is being made might send to each other directly. It
 * must then be surveyed first. */
bool introductions_may_go_directly(int ranks);

/* Collective. `all` has room for `most` of the own group, and then as many of an
 * intercommunicator's other group. */
void introductions_exchange(const Communicator *state, MPI_Comm comm, bool in_constructor,
                            const Introduction *own, Introduction *all, int most);
