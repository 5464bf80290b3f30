/* Intercommunicators. The root of a broadcast sends once, to the nearest member of the other group,
 * and that member spreads it by the rules for its own group. All else stays native. */
#pragma once

#include "shim/dispatch.h"

/* Returns what MPI should. */
int inter_route(Communicator *state, const Call *call, Outcome *outcome);
