/* Times the candidates of a race on one of the program's own calls, once all ranks have met in it.
 * They start together, and the slowest rank's time counts. So neither a late rank nor a root that
 * returns early decides it, and all ranks record the same times.
 *
 * A short call is rehearsed: candidates run it several times, and its buffers are then put back as
 * they were. A long one is timed as it is made, by one candidate. */
#pragma once

#include "shim/call/operands.h"
#include "shim/comm/communicator.h"

typedef struct {
    Communicator *state;
    const Call *call;
    const Operands *operands;
    Kind *kind;
    Race *race;
    /* The rest starts zeroed. */
    bool can_rehearse;
    double bytes; /* the call's size, summed over the ranks, plus 1 */
    double opened, started;
} Trial;

/* These are collective. False if the ranks turn out to disagree on their messages, or to have types
 * that the library could not be trusted with. */
bool trial_open(Trial *trial);

/* If this returns false, make the call by race_next, and then close the trial. */
bool trial_rehearse(Trial *trial);
void trial_close(Trial *trial);
