/* A race may send some sizes of a collective to the library and keep others. In a LENIENT one, a
 * receiver that names a larger buffer could then go another way than its sender, and take some
 * later call's data for this one's. So:
 *
 *   - Below the first size class that the shim has won, all that is unraced follows a larger class
 *     that the library has won.
 *   - Above it, a receiver enters the library only after a notice from the senders.
 *   - Every call is counted into what the shim's messages must match, whichever way it goes.
 *
 * Ranks that disagree then wait for each other in the shim, which ends the job with a message. */
#pragma once

#include "shim/call/call.h"
#include "shim/comm/communicator.h"

/* Whether calls of a size class that has no winner go to the library. */
bool detour_takes_unraced(const History *history, Collective collective, int size_class);

/* Before `auto` hands the library a call that is not empty. */
void detour_begin(Communicator *state, const Call *call, int size_class);
