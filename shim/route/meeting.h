/* Finds out whether all ranks are in the same call at the same time, without counting on it: a
 * program may rely on a broadcast not waiting for its receivers. */
#pragma once

#include "shim/comm/communicator.h"

/* A rank waits for about `patience` seconds at most. Either all ranks get true or none does, and
 * they get true only if they gave the same `stamp`, which must never be used again. */
bool meeting_hold(const Communicator *state, uint64_t stamp, double patience);
