/* Messages between the members of a communicator. They all travel on the job's private copy of the
 * world, so the program never sees one and no communicator id is spent. Each rank has an address
 * for each of its communicators, and a message's tag is the receiver's address and a slot. */
#pragma once

#include "shim/communicator.h"
#include "shim/data/buffer.h"

/* One that this rank is not using; 0 if the tags have run out. */
int wire_take_address(void);
void wire_return_address(int address);

/* Messages with the same slot, below WINDOW_MAX, match in order. The buffer is plain. */
MPI_Request wire_send(const Side *side, int peer, int slot, Buffer buffer);
MPI_Request wire_receive(const Side *side, int peer, int own_address, int slot, Buffer buffer);
