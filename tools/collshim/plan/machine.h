/* The imagined machine that a plan is drawn for. */
#pragma once

#include "topo/survey.h"

/* Places consecutive ranks evenly on the nodes, unless the hints have a node map. `ranks` and
 * `nodes` may be 0: as many as the hints hold, and otherwise a rank a node. Refuses what does not
 * fit. The caller frees the result. */
Topology machine_imagine(int ranks, int nodes, const Hints *hints);

/* Binds each node's ranks to the processors of a synthetic hwloc machine, or refuses it. */
void machine_bind(Topology *topology, const char *description);
