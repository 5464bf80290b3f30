#include "shim/shm/roles.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

Roles roles_create(const Topology *topology, int node, int rank, bool in_rank_order) {
    Groups groups = groups_create(topology, node, in_rank_order);
    int slices = groups_slice_count(&groups);
    Roles roles = {.flat = role_create_flat(&groups, rank),
                   .under = allocate(groups.size, sizeof(Role)),
                   .slice_count = slices,
                   .slice_tops = allocate(slices, sizeof(int))};
    memcpy(roles.slice_tops, groups.rank_at, slices * sizeof(int));
    for (int top = 0; top < groups.size; top++)
        roles.under[top] = role_create(&groups, top, rank);
    groups_free(&groups);
    return roles;
}

void roles_free(Roles *roles) {
    for (int top = 0; roles->under && top <= roles->flat.child_count; top++)
        role_free(&roles->under[top]);
    role_free(&roles->flat);
    free(roles->under);
    free(roles->slice_tops);
}
