/* Carries a blocking call out, once its strategy is chosen. */
#pragma once

#include "shim/engine/operation.h"

/* Reads the operands of an intracommunicator's call into an operation whose state is set. */
bool perform_read(Operation *operation, const Call *call);

/* Starts an operation whose first four fields are set, and waits for its end. */
void perform(Operation *operation, const Call *call);

/* The same for a call that the program does not see, with an operation of its own or by the
 * library. Its arguments must be good. */
void perform_apart(Communicator *state, const Call *call, const Choice *choice, bool is_notice);

/* If only this rank's arguments are bad, the others go ahead without it, as in the library. */
void perform_skip(Communicator *state, const Call *call);
