/* COLLSHIM_VERIFY: the library runs each rerouted call first, on packed copies, and the results are
 * compared. */
#pragma once

#include "shim/call/operands.h"
#include "shim/comm/communicator.h"

typedef struct Expectation Expectation;

/* Collective. NULL if some rank's data is too large for the library's int counts. */
Expectation *verify_begin(const Communicator *state, const Call *call, Operands *operands);

/* Ends the job with a message if the result differs, unless the call failed. Frees `expected`. */
void verify_end(Expectation *expected, const Choice *choice, int error);

/* Unless the call is blocking, the library is not done until these GATES requests are. */
MPI_Request *verify_requests(Expectation *expected);
