/* What a figure depends on besides the program: the processor, and how far apart the cores are. */
#pragma once

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Cores that share a cache pass a line in about 50 ns, and others in 150 ns or more. */
static const double NEAR_CORES_SECONDS = 110e-9;

typedef struct {
    char processor[96]; /* without quotes or backslashes */
    MPI_Win window;
    atomic_long *turn; /* NULL unless this is world rank 0 or 1, each with a core on one node */
} Machine;

/* All three are collective. Without `measures`, there is only the processor's name. */
Machine machine_open(bool measures);
void machine_close(Machine *machine);

/* The seconds in which a cache line now passes between world ranks 0 and 1; 0 if unknown. */
double machine_line_seconds(const Machine *machine);
