/* A rank's neighbours in a communicator's topology, as the messages of a call among them. */
#pragma once

#include "policies/plan.h"
#include "shim/job/library.h"
#include "shim/shm/task.h"

typedef struct {
    int in_degree, out_degree; /* blocks, of which some may stand for no neighbour */
    Edges sources, targets;    /* a pair's messages match in the order of these lists */
    bool has_short_ring;       /* an axis wraps round with one rank on both sides */
    Lane lane;                 /* the same as a direct plan, without those to the rank itself */
} Neighborhood;

/* NULL if the communicator has no topology. */
Neighborhood *neighborhood_create(MPI_Comm comm, int rank, int size);
void neighborhood_free(Neighborhood *neighborhood);
