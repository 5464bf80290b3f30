/* Every strategy, by name. Rules refer to a strategy by its index here. */
#pragma once

#include "policies/strategy.h"

enum { STRATEGY_AUTO, STRATEGY_NATIVE, STRATEGY_SHM, STRATEGY_BUNDLED };

extern const Strategy STRATEGIES[];
extern const int STRATEGY_COUNT;

/* Any letter case, and '_' for '-'. NULL if there is none. */
const Strategy *strategy_find(const char *name);

/* A set of collectives: test it with collective_in. */
unsigned strategy_collectives(const Strategy *strategy);

bool strategy_takes(const Strategy *strategy, Parameter parameter);

/* Whether it keeps rank order, which a non-commutative operation needs. */
bool strategy_is_ordered(const Strategy *strategy);

/* Whether it folds its ranks, or its nodes, in pairs, then the pairs in pairs, and so on. */
bool strategy_folds_in_pairs(const Strategy *strategy, const Parameters *parameters);

typedef struct {
    const char *name, *valid, *summary;
} ParameterInfo;

extern const ParameterInfo PARAMETERS[PARAMETER_COUNT];

typedef struct {
    const char *name, *summary;
    unsigned collectives;
} ShmAlgorithmInfo;

extern const ShmAlgorithmInfo SHM_ALGORITHMS[SHM_ALGORITHM_COUNT];
