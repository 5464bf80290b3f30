/* Pictures of all ranks' plans for one task. */
#pragma once

#include "policies/strategy.h"

#include <stdio.h>

/* As text: each lane as a tree or, where the ranks exchange data, as each rank's rounds. For
 * Graphviz: an arrow for each sender and receiver, a colour for each lane, a box for each node.
 * `caption` is ours, not the user's, and needs no escaping. */
void drawing_print(FILE *out, const Task *task, const Plan *plans, const char *caption,
                   bool as_dot);
