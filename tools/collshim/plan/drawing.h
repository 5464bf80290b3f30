/* Pictures of all ranks' plans for one task. */
#pragma once

#include "policies/strategy.h"

#include <stdio.h>

/* Each lane as a tree or, where the ranks exchange data, as each rank's rounds. */
void drawing_print_text(FILE *out, const Task *task, const Plan *plans);

/* For Graphviz: an arrow for each sender and receiver, a colour for each lane, a box for each node.
 * `caption` is ours, not the user's, and needs no escaping. */
void drawing_print_dot(FILE *out, const Task *task, const Plan *plans, const char *caption);
