/* Finds out why a call's messages do not come. Ranks that disagree on a length or a root may take
 * different plans, and the job then ends with a message instead of hanging. Nothing here costs a
 * call anything but a record of itself, until it has waited for a second. */
#pragma once

#include "shim/engine/wire.h"

/* Counts a call that all ranks must make, and remembers how this rank went about it. */
void watchdog_record(Communicator *state, uint64_t way);

/* Compares what stalled peers have said of their calls with this rank's records. */
void watchdog_listen(void);

/* For a stalled wire: tells a peer that it awaits of this call, if that has been recorded, and
 * looks whether the peer has gone on to other messages. */
void watchdog_examine(const Communicator *state, Wire *wire, Collective collective, bool recorded);

/* Collective: listens until all ranks have come. */
void watchdog_stop(void);

/* Ends the job. `peer` is a rank of the world. */
_Noreturn void watchdog_fail(Collective collective, int peer);

/* The same, for a call that a rank repeats after an error: see channel_skip. */
_Noreturn void watchdog_fail_retry(Collective collective);
