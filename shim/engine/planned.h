/* A collective that runs by a strategy's plan. Packing, the stage inside the node and the network
 * work on different batches at the same time. */
#pragma once

#include "shim/engine/stages.h"

typedef enum { PHASE_IDLE, PHASE_ENTERING, PHASE_LEAVING } Phase;

typedef struct {
    Staging staging;
    const Stages *stages;
    Phase phase; /* of `batch` */
    Batch *batch;
} Planned;

/* The plan for a choice, to be given to plan_release. */
const Plan *planned_find(const Communicator *state, const Choice *choice, const Operands *operands);

/* For a plan that is not direct. The Planned must not move until it is over. */
void planned_start(Planned *planned, const Communicator *state, const Choice *choice,
                   Operands *operands, const Plan *plan);

/* Does what can be done now, and returns whether that was all. */
bool planned_advance(Planned *planned);
