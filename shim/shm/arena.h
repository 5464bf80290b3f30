/* A node's one segment of shared memory, which holds a few mailboxes for each rank. A mailbox takes
 * real memory only once it is used, and nothing is left behind however the job ends. */
#pragma once

#include "shim/library.h"
#include "shim/shm/mailbox.h"

#include <stddef.h>

/* Collective over the ranks of a real node. Returns the size, which is 0 if any of them failed. */
size_t arena_open(MPI_Comm machine, uint64_t limit);
void arena_close(void);

/* The number of one of this rank's mailboxes, and the last round that it has seen; -1 if all are in
 * use or there is no memory. */
int arena_take(uint64_t *round);

Mailbox *arena_mailbox(int number);

/* The mailbox is used again once its `readers` have finished `round`. The arena frees the array. */
void arena_give_back(Mailbox *mailbox, Mailbox **readers, int count, uint64_t round);
