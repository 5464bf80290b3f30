/* How a message is cut up. All of it follows from what every rank of the call knows. */
#pragma once

#include "policies/strategy.h"

#include <stddef.h>

enum { WINDOW_MAX = 128 };

/* Fills in the parameters that shape the plan and depend on the size. `bytes` is the whole message:
 * all ranks' blocks in an allgather or reduce-scatter. */
Parameters parameters_for_size(const Parameters *given, size_t bytes);

typedef struct {
    size_t segments;
    int window; /* segments in flight at once */
} Pipeline;

/* `pieces` is the most segments that the message can be cut into. */
Pipeline pipeline_choose(const Task *task, const Plan *plan, size_t bytes, size_t pieces);
