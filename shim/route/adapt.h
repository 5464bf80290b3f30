/* `auto` at run time: counts the calls of each kind, races it when it is due, and gives it its
 * winner.
 */
#pragma once

#include "shim/report/outcome.h"
#include "shim/route/trial.h"

/* The choice for a call that the built-in rules gave `built_in`. If this sets the trial's `kind`,
 * the call itself is being timed, and adapt_after_trial must follow it. */
const Choice *adapt(Communicator *state, const Call *call, const Operands *operands,
                    const Choice *built_in, Outcome *outcome, Trial *trial);
void adapt_after_trial(Trial *trial);
