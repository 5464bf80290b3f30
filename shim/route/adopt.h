/* Links a communicator that a constructor makes, while its ranks are together anyway. Where the
 * whole parent takes part, the introductions travel over that while the library is at work. */
#pragma once

#include "shim/comm/link.h"
#include "shim/engine/queue.h"

typedef struct {
    MPI_Comm parent;
    Communicator *carrier; /* the parent's state, if the introductions are on their way over it */
    Linking linking;
    Introduction *all;
    Pending pending;
} Adoption;

/* Before the constructor. All members of the result will be from `parent`, unless that is
 * MPI_COMM_NULL. With `parent_takes_part`, both functions are collective over it. */
void adopt_begin(Adoption *adoption, MPI_Comm parent, bool parent_takes_part);

/* After it, collective over `made`, which may be MPI_COMM_NULL. */
void adopt_end(Adoption *adoption, MPI_Comm made);
