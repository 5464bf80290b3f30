/* What a strategy is. To add one, write an Algorithm in strategies/ and a line in registry.c. */
#pragma once

#include "policies/collective.h"
#include "policies/hierarchy.h"

#include <stdint.h>

enum { RADIX_MAX_ROUNDS = 20 };

typedef enum {
    PARAMETER_DEGREE,
    PARAMETER_SEGMENT,
    PARAMETER_RADIX,
    PARAMETER_LANES,
    PARAMETER_COUNT
} Parameter;

/* 0 leaves a parameter to the strategy. There is no padding, so the bytes can be a key. */
typedef struct {
    uint64_t segment;
    int degree;
    int lanes;
    int radix[RADIX_MAX_ROUNDS]; /* for each round, up to the first 0 */
} Parameters;

/* What all ranks of a call agree on, and so all that a plan may depend on. */
typedef struct {
    const Topology *topology;
    Collective collective;
    int root; /* 0 where the collective has none */
    Parameters parameters;
} Task;

typedef struct {
    /* Adds a tree for each lane; that alone serves TREE_COLLECTIVES. */
    void (*grow)(const Task *task, Forest *forest);
    /* Writes one rank's steps for the collectives in `exchanges`, into a plan of one lane and one
     * block. It may return false, on all ranks alike, to leave the task to the trees. */
    bool (*exchange)(const Task *task, int rank, Plan *plan);
    unsigned exchanges;
    unsigned parameters; /* ONLY(PARAMETER_...) */
    bool ordered;        /* folds in rank order, so it serves non-commutative operations */
    bool from_corner;    /* data from outside should enter at a corner of the box */
} Algorithm;

typedef struct {
    const char *name;
    const char *summary;
    const Algorithm *algorithm; /* NULL for auto, native and shm, which have no plan */
    Inside inside; /* unless INSIDE_NONE, the algorithm runs over one leader for each node */
} Strategy;
