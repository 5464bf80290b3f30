/* Collectives with checked results, for tests whose subject is the process around them. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

/* On the world or a copy: three calls each of bcast, allreduce, allgather, alltoall and barrier,
 * from a few bytes to a size that needs many segments or a single copy. */
void workload_run(MPI_Comm comm);

/* Ends the job with the message unless the condition holds. */
void workload_require(bool condition, const char *message);

int workload_rank(void);
int workload_ranks(void);
