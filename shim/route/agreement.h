/* COLLSHIM_VERIFY: before a call can hang, its ranks compare what they are about to do. */
#pragma once

#include "shim/call/operands.h"
#include "shim/comm/communicator.h"

/* Collective. Ends the job with a message that names two ranks, if they disagree on the collective,
 * the root or a length. `operands` is NULL where they are bad, and are then not compared. */
void agreement_check(const Communicator *state, const Call *call, const Operands *operands);
