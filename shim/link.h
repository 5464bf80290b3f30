/* The one collective step in setting a communicator up. Each rank takes a message address and a
 * mailbox of its own, and an allgather tells the others. Since all then know the same, a rank that
 * got none steers them all onto the same other path. */
#pragma once

#include "shim/communicator.h"

/* `comm` has the state's members in the state's order. */
void link_open(Communicator *state, MPI_Comm comm);

/* Local, and waits for no one. */
void link_close(Communicator *state);
