#include "policies/registry.h"

#include "topo/memory.h"
#include "topo/text.h"

extern const Algorithm FLAT, TREE, RING, HYPERCUBE, DIMENSION_ORDERED, TOPO_TREE, RECTANGLE,
    RADIX_K, HALVING, BRUCK, PAIRWISE, AGGREGATED, DOUBLE_TREE;

const Strategy STRATEGIES[] = {
    [STRATEGY_AUTO] = {"auto", "the built-in rules", NULL, INSIDE_NONE},
    [STRATEGY_NATIVE] = {"native", "the MPI library's own", NULL, INSIDE_NONE},
    [STRATEGY_SHM] = {"shm", "shared memory, on one node", NULL, INSIDE_NONE},
    {"flat", "the root talks to every rank", &FLAT, INSIDE_NONE},
    {"tree", "a tree of any degree", &TREE, INSIDE_NONE},
    {"ring", "a pipelined chain, or the bandwidth-optimal ring", &RING, INSIDE_NONE},
    {"hypercube", "a binomial tree, or recursive doubling", &HYPERCUBE, INSIDE_NONE},
    {"radix-k", "merge or swap in rounds, with a radix for each", &RADIX_K, INSIDE_NONE},
    {"halving", "scatter or reduce-scatter, then allgather", &HALVING, INSIDE_NONE},
    {"bruck", "Bruck's exchange, in log P rounds for any P", &BRUCK, INSIDE_NONE},
    {"pairwise", "every pair exchanges directly", &PAIRWISE, INSIDE_NONE},
    {"node-tree", "a tree of node leaders, flat inside each node", &TREE, INSIDE_FLAT},
    {"node-tree-ring", "a tree of node leaders, a chain inside each node", &TREE, INSIDE_CHAIN},
    {"node-ring", "ring among node leaders", &RING, INSIDE_CACHES},
    {"node-hypercube", "hypercube among node leaders", &HYPERCUBE, INSIDE_CACHES},
    {"node-radix-k", "radix-k among node leaders", &RADIX_K, INSIDE_CACHES},
    {"node-halving", "halving among node leaders", &HALVING, INSIDE_CACHES},
    {"node-bruck", "bruck among node leaders", &BRUCK, INSIDE_CACHES},
    {"node-pairwise", "one message for each pair of nodes", &AGGREGATED, INSIDE_NONE},
    {"double-tree", "two binary trees of node leaders, half the data each", &DOUBLE_TREE,
     INSIDE_CACHES},
    {"dimension-ordered", "axis by axis, the short way round", &DIMENSION_ORDERED, INSIDE_CACHES},
    {"topo-tree", "a tree of compact parts of the torus or switches", &TOPO_TREE, INSIDE_CACHES},
    {"rectangle", "line, plane, volume, in lanes that share no link", &RECTANGLE, INSIDE_CACHES},
};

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
};

const Strategy *strategy_find(const char *name) {
    for (int i = 0; i < STRATEGY_COUNT; i++)
        if (text_same_name(name, STRATEGIES[i].name))
            return &STRATEGIES[i];
    return NULL;
}

unsigned strategy_collectives(const Strategy *strategy) {
    const Algorithm *algorithm = strategy->algorithm;
    if (!algorithm)
        return ALL_COLLECTIVES;
    unsigned served = (algorithm->grow ? TREE_COLLECTIVES : 0) | algorithm->exchanges;
    return strategy->inside ? served & (TREE_COLLECTIVES | ALLGATHERS | REDUCE_SCATTERS) : served;
}

bool strategy_takes(const Strategy *strategy, Parameter parameter) {
    return strategy->algorithm &&
           (parameter == PARAMETER_SEGMENT || (strategy->algorithm->parameters & ONLY(parameter)));
}

bool strategy_is_ordered(const Strategy *strategy) {
    return !strategy->algorithm || (strategy->algorithm->ordered && !strategy->inside);
}
