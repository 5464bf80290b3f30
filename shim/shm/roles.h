/* One rank's parts in its node's trees, worked out once for a set of members. */
#pragma once

#include "policies/groups.h"

typedef struct {
    Role flat;
    Role *under; /* by the rank at the top */
    /* A sliced reduction gives its chunks to these tops in turn. */
    int slice_count, *slice_tops;
} Roles;

/* `rank` counts within the node. */
Roles roles_create(const Topology *topology, int node, int rank, bool in_rank_order);
void roles_free(Roles *roles);
