/* The ranks that call a collective together, and how the whole job keeps in step. */
#pragma once

#include "tools/bench/options.h"

#include <mpi.h>

typedef struct {
    MPI_Comm comm;  /* MPI_COMM_NULL on ranks left over from the last full group */
    int rank, size; /* an intercommunicator's two halves are numbered as one group */
    int senders;    /* the size of an intercommunicator's sending half; otherwise 0 */
    bool is_last;   /* the last rank of the world */
} Group;

Group group_create(CommKind kind, int size);
void group_free(Group *group);

/* What this rank passes as the root when rank `root` of the group has the data. */
int group_root_argument(const Group *group, int root);

/* These two use point-to-point messages, so they cost the same whatever serves the collectives. */
double world_maximum(double value);
void world_start_together(void);
