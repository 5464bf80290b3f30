/* The way of a call: communicator state, operands, rule, and then shared memory or a plan. */
#pragma once

#include "shim/communicator.h"
#include "shim/operands.h"

/* `state` is what the handle cache had, and may be NULL. Returns what MPI should. */
int dispatch(Communicator *state, const Call *call);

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
