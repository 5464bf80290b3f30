/* Builds a job's topology from what each rank knows about itself and from the user's hints. */
#pragma once

#include "topo/hostfile.h"
#include "topo/topology.h"

#include <stdio.h>

enum { HOST_NAME_BYTES = 96, SLURM_ADDRESS_BYTES = 160 };

/* Plain data, so that it can travel. */
typedef struct {
    char host[HOST_NAME_BYTES];
    char slurm_address[SLURM_ADDRESS_BYTES]; /* empty without Slurm */
    char slurm_name[HOST_NAME_BYTES];        /* what Slurm calls the node */
    int machine;                             /* the lowest rank on the same real node */
    Binding binding;
} RankFacts;

/* The variables' values; NULL where unset. */
typedef struct {
    const char *torus, *wrap, *topology_file, *node_map;
} Hints;

/* Checks all that can be checked without a job. */
bool hints_check(const Hints *hints, Problem *problem);

/* On success the caller owns the topology. `log`, if not NULL, gets the result in words, with the
 * source of each fact. */
bool survey_run(const RankFacts *facts, int ranks, const Hints *hints, Topology *topology,
                FILE *log, Problem *problem);
