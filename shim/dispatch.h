/* The way of a call: communicator state, operands, rule, and then shared memory or a plan. */
#pragma once

#include "shim/communicator.h"
#include "shim/operands.h"

/* `state` is what the handle cache had, and may be NULL. Returns what MPI should. */
int dispatch(Communicator *state, const Call *call);

/* The same result by a shorter way, for the collectives in the state's `shortcut`. It declines,
 * having done nothing, unless the types are plain ones. Inlined into an entry point, it shrinks to
 * the few instructions that this collective needs. */
enum { DISPATCH_DECLINED = -1 };
int dispatch_shortcut(Communicator *state, const Call *call);

/* What became of a call, for the report. */
typedef struct {
    int strategy;
    const Choice *passed; /* a named strategy that gave way */
    unsigned obstacles;
    size_t bytes;
} Outcome;

/* Runs a choice other than `native` within the local group. Returns an MPI error code, which no
 * handler has seen yet. */
int dispatch_run(Communicator *state, const Choice *choice, Operands *operands);

/* Gives an error to the communicator's handler, and returns it. */
int dispatch_conclude(MPI_Comm comm, int error);
