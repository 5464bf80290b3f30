/* Runs a collective by a strategy's plan. */
#pragma once

#include "shim/communicator.h"
#include "shim/operands.h"

/* The operands' blocks are open. Returns an MPI error code. */
int planned_run(Communicator *state, const Choice *choice, const Operands *operands);
