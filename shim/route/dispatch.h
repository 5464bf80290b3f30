/* The way of a call: communicator state, operands, choice, and then an operation or the library. */
#pragma once

#include "shim/call/call.h"
#include "shim/comm/communicator.h"

/* `state` is what the handle cache had, and may be NULL. Returns what MPI should. */
int dispatch(Communicator *state, const Call *call);
