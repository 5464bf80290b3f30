/* Where data from outside a group should enter it. */
#pragma once

#include "topo/topology.h"

/* The node nearest to `from`, leaving out node `absent` (-1 for none). With `corner`, the nearest
 * at a corner of the box around the others, if there is one and `from` lies outside that box. */
int entry_node(const Topology *group, const Node *from, bool corner, int absent);

/* Whether `from` lies outside the box around all nodes but `absent`. */
bool entry_is_outside(const Topology *group, const Node *from, int absent);
