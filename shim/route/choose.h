/* Which strategy serves a call. All that goes into it is known to every rank of the call: that is
 * the agreement rule. */
#pragma once

#include "shim/call/operands.h"
#include "shim/comm/communicator.h"
#include "shim/report/outcome.h"

/* It may link the communicator first, if the call makes its ranks meet anyway. `operands` is NULL
 * for arguments that the shim does not take. */
const Choice *choose(Communicator *state, const Call *call, const Operands *operands,
                     Outcome *outcome);

/* The same for a nonblocking or persistent call on an intracommunicator. */
const Choice *choose_at_start(Communicator *state, const Call *call, const Operands *operands,
                              Outcome *outcome);
