/* The one collective step in setting a communicator up. Each rank takes a range of tags and a
 * mailbox of its own, and an allgather tells the others. Since all then know the same, a rank that
 * got none steers them all onto the same other path.
 *
 * That makes the ranks meet, so it happens only where they meet anyway: in the constructor, or for
 * a communicator that the shim did not see being made, in a collective that all must enter. */
#pragma once

#include "shim/comm/communicator.h"
#include "shim/shm/arena.h"

/* Finds out, locally, who the members are. */
void link_survey(Communicator *state, MPI_Comm comm);

/* `comm` has the state's members in the state's order, and they are all in the world. One that is
 * not known to be `in_use` leaves the mailboxes beyond WANTED_MAILBOXES to those that are. A
 * communicator that got no shared memory may link again. */
void link_open(Communicator *state, MPI_Comm comm, bool in_use);

/* What a rank tells the others. */
typedef struct {
    Ticket ticket;
    TagRange tags;
    int world_rank;
    HistoryOffer histories;
} Introduction;

typedef struct {
    Introduction own;
    History *offered[HISTORY_OFFERS];
} Linking;

/* The same in two halves, for an intracommunicator whose members swap their introductions in some
 * other way. The first half takes NULL for a communicator that has yet to be made. */
void link_prepare(Linking *linking, const Communicator *state, bool in_use);
void link_finish(Linking *linking, Communicator *state, const Introduction *all);
void link_cancel(Linking *linking);

/* Works out `untouched` and `short_bytes` from the rest of the state. */
void link_find_ways(Communicator *state);

/* Gives back all that the state holds. It is local, and waits for no one. */
void link_close(Communicator *state);
