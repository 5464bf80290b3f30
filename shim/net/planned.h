/* Runs a collective by a strategy's plan. What differs between collectives is only how a segment is
 * taken from the program's buffers and put back, and what shared memory does on the way. */
#pragma once

#include "shim/communicator.h"
#include "shim/operands.h"

/* The operands' blocks are open. Returns an MPI error code. */
int planned_run(Communicator *state, const Choice *choice, const Operands *operands);
