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
    PARAMETER_ALGORITHM,
    PARAMETER_CHUNK,
    PARAMETER_COUNT
} Parameter;

/* The algorithms of `shm`. All fold in the same order. */
typedef enum {
    SHM_BEST,   /* by the rules in SHM_RULES */
    SHM_FLAT,   /* a rank reads all that it needs from where it starts */
    SHM_TREE,   /* the groups' leaders relay it */
    SHM_SLICED, /* the same, with other leaders for each chunk */
    SHM_PAIRS,  /* a message for each pair of ranks */
    SHM_CHAIN,  /* each rank passes its result on to the next */
    SHM_ALGORITHM_COUNT
} ShmAlgorithm;

/* 0 leaves a parameter to the strategy. There is no padding, so the bytes can be a key. */
typedef struct {
    uint64_t segment;
    int degree;
    int lanes;
    int algorithm; /* a ShmAlgorithm */
    int chunk;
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
    bool in_pairs;       /* with radices that are powers of two, it folds ((0 1) (2 3)) ((4 5) 6) */
    bool from_corner;    /* data from outside should enter at a corner of the box */
} Algorithm;

typedef struct {
    const char *name;
    const char *summary;
    const Algorithm *algorithm; /* NULL for auto, native, shm and bundled, which have no plan */
    Inside inside; /* unless INSIDE_NONE, the algorithm runs over one leader for each node */
} Strategy;

/* Whether shared memory may do its steps inside a node. A chain there is what its strategy is named
 * for, so that stays on messages. */
static inline bool strategy_can_stage(const Strategy *strategy) {
    return strategy->inside != INSIDE_NONE && strategy->inside != INSIDE_CHAIN;
}
