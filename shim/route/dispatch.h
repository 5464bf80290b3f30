/* The way of a call: communicator state, operands, choice, and then an operation or the library. */
#pragma once

#include "shim/call/call.h"
#include "shim/comm/communicator.h"

/* `state` is what the handle cache had, and may be NULL. Returns what MPI should. */
int dispatch(Communicator *state, const Call *call);

/* The same result by a shorter way, for the collectives in the state's `shortcut`. It declines,
 * having done nothing, unless the operands are plain. Inlined into an entry point, it shrinks to
 * the few instructions that this collective needs. */
enum { DISPATCH_DECLINED = -1 };
int dispatch_shortcut(Communicator *state, const Call *call);
