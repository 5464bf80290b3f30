#include "policies/registry.h"

#include "base/memory.h"
#include "base/text.h"

/* Name, algorithm, how leaders reach the rest of their nodes, and a summary. */
/* clang-format off */
#define PLANNED_STRATEGIES(X) \
    X("flat", FLAT, INSIDE_NONE, "the root talks to every rank") \
    X("tree", TREE, INSIDE_NONE, "a tree of any degree") \
    X("ring", RING, INSIDE_NONE, "a pipelined chain, or the bandwidth-optimal ring") \
    X("hypercube", HYPERCUBE, INSIDE_NONE, "a binomial tree, or recursive doubling") \
    X("radix-k", RADIX_K, INSIDE_NONE, "merge or swap in rounds, with a radix for each") \
    X("merge", MERGE, INSIDE_NONE, "radix-k's merge to one rank, and the same way back") \
    X("doubling", DOUBLING, INSIDE_NONE, "radix-k's rounds, in which all send all that they have") \
    X("halving", HALVING, INSIDE_NONE, "scatter or reduce-scatter, then allgather") \
    X("bruck", BRUCK, INSIDE_NONE, "Bruck's exchange, in log P rounds for any P") \
    X("pairwise", PAIRWISE, INSIDE_NONE, "every pair exchanges directly") \
    X("cache-tree", CACHE_TREE, INSIDE_NONE, "messages that fold in the order of shm") \
    X("node-tree", TREE, INSIDE_FLAT, "a tree of node leaders, flat inside each node") \
    X("node-tree-ring", TREE, INSIDE_CHAIN, "a tree of node leaders, a chain inside each node") \
    X("node-ring", RING, INSIDE_CACHES, "ring among node leaders") \
    X("node-hypercube", HYPERCUBE, INSIDE_CACHES, "hypercube among node leaders") \
    X("node-radix-k", RADIX_K, INSIDE_CACHES, "radix-k among node leaders") \
    X("node-merge", MERGE, INSIDE_CACHES, "merge among node leaders") \
    X("node-doubling", DOUBLING, INSIDE_CACHES, "doubling among node leaders") \
    X("node-halving", HALVING, INSIDE_CACHES, "halving among node leaders") \
    X("node-bruck", BRUCK, INSIDE_CACHES, "bruck among node leaders") \
    X("node-pairwise", AGGREGATED, INSIDE_NONE, "one message for each pair of nodes") \
    X("double-tree", DOUBLE_TREE, INSIDE_CACHES, \
      "two binary trees of node leaders, half the data each") \
    X("dimension-ordered", DIMENSION_ORDERED, INSIDE_CACHES, "axis by axis, the short way round") \
    X("topo-tree", TOPO_TREE, INSIDE_CACHES, "a tree of compact parts of the torus or switches") \
    X("rectangle", RECTANGLE, INSIDE_CACHES, "line, plane, volume, in lanes that share no link")
/* clang-format on */

#define DECLARE(name, algorithm, inside, summary) extern const Algorithm algorithm;
#define DESCRIBE(name, algorithm, inside, summary) {name, summary, &(algorithm), inside},

PLANNED_STRATEGIES(DECLARE) /* NOLINT(readability-redundant-declaration): some serve twice. */

const Strategy STRATEGIES[] = {
    [STRATEGY_AUTO] = {"auto", "the built-in rules, then races", NULL, INSIDE_NONE},
    [STRATEGY_NATIVE] = {"native", "the MPI library's own", NULL, INSIDE_NONE},
    [STRATEGY_SHM] = {"shm", "shared memory, on one node", NULL, INSIDE_NONE},
    [STRATEGY_BUNDLED] = {"bundled", "short blocks in one message for each pair of nodes", NULL,
                          INSIDE_NONE},
    PLANNED_STRATEGIES(DESCRIBE)};

const int STRATEGY_COUNT = LENGTH(STRATEGIES);

const ParameterInfo PARAMETERS[PARAMETER_COUNT] = {
    [PARAMETER_DEGREE] =
        {"degree", "1 to 1000000",
         "children of each parent (default 2), or peers in each round of an exchange"},
    [PARAMETER_SEGMENT] = {"segment", "a size from 1 to 1G, such as 64K",
                           "bytes in each piece of a pipeline (default: by size and depth)"},
    [PARAMETER_RADIX] = {"radix", "up to 20 numbers from 2 to 1024, such as 4x2x2",
                         "group size in each round; the last repeats (default 2)"},
    [PARAMETER_LANES] = {"lanes", "1 to 12",
                         "most trees used at once (default: all for large messages)"},
    [PARAMETER_ALGORITHM] = {"algorithm", "flat, tree, sliced, pairs or chain",
                             "how shm goes about it (default: by collective, size and ranks)"},
    [PARAMETER_CHUNK] = {"chunk", "a size from 64 to 32K",
                         "bytes that shm moves at a time (default: by size)"},
};

const ShmAlgorithmInfo SHM_ALGORITHMS[SHM_ALGORITHM_COUNT] = {
    [SHM_BEST] = {"best", "the built-in choice", ALL_COLLECTIVES},
    [SHM_FLAT] = {"flat", "each rank reads what it needs straight from its writers",
                  TREE_COLLECTIVES | ALLGATHERS | REDUCE_SCATTERS | SCANS},
    [SHM_TREE] = {"tree", "leaders relay by L3 cache, NUMA domain and package",
                  TREE_COLLECTIVES | REDUCE_SCATTERS},
    [SHM_SLICED] = {"sliced", "the same, with the leaders taking turns chunk by chunk", REDUCTIONS},
    [SHM_PAIRS] = {"pairs", "a message for each pair of ranks, read in one copy where that pays",
                   PERSONALIZED | ALLGATHERS | NEIGHBORHOODS},
    [SHM_CHAIN] = {"chain", "each rank passes its result on to the next", SCANS},
};

const Strategy *strategy_find(const char *name) {
    for (int i = 0; i < STRATEGY_COUNT; i++)
        if (text_same_name(name, STRATEGIES[i].name))
            return &STRATEGIES[i];
    return NULL;
}

unsigned strategy_collectives(const Strategy *strategy) {
    const Algorithm *algorithm = strategy->algorithm;
    if (strategy == &STRATEGIES[STRATEGY_BUNDLED])
        return PERSONALIZED;
    if (!algorithm)
        return ALL_COLLECTIVES;
    unsigned served = (algorithm->grow ? TREE_COLLECTIVES : 0) | algorithm->exchanges;
    return strategy->inside ? served & (TREE_COLLECTIVES | ALLGATHERS | REDUCE_SCATTERS) : served;
}

bool strategy_takes(const Strategy *strategy, Parameter parameter) {
    if (strategy == &STRATEGIES[STRATEGY_SHM])
        return parameter == PARAMETER_ALGORITHM || parameter == PARAMETER_CHUNK;
    return strategy->algorithm &&
           (parameter == PARAMETER_SEGMENT || (strategy->algorithm->parameters & ONLY(parameter)));
}

bool strategy_is_ordered(const Strategy *strategy) {
    return !strategy->algorithm || (strategy->algorithm->ordered && !strategy->inside);
}

bool strategy_folds_in_pairs(const Strategy *strategy, const Parameters *parameters) {
    for (int round = 0; round < RADIX_MAX_ROUNDS; round++)
        if (__builtin_popcount(parameters->radix[round]) > 1)
            return false;
    return strategy->algorithm && strategy->algorithm->in_pairs;
}
