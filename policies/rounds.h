/* The rounds of the strategies that take a radix. Each joins neighbouring intervals of ranks, its
 * parts, and folds them in pairs, then the pairs in pairs, and so on. So with radices that are
 * powers of two, all these strategies give the same bits. */
#pragma once

#include "policies/strategy.h"

/* After round r, intervals of span[r + 1] ranks are joined. */
typedef struct {
    int ranks, root, rounds;
    int64_t span[32];
} Rounds;

Rounds rounds_of(const Task *task);

/* The ranks from `base` to `end`, which one round joins. The last part may be short. */
typedef struct {
    int base, end;
    int part_size, parts;
} Join;

Join rounds_join(const Rounds *rounds, int round, int rank);

/* `terms` has a peer and a range for each part, in order. The last part may come in several. */
void join_add_folds(const Join *join, int rank, const Step *terms, int count, Lane *lane);

/* The merge, in which one member holds an interval's result: as a tree, and as a reduction's plan.
 */
void rounds_grow(const Task *task, Forest *forest);
bool rounds_merge(const Task *task, int rank, Plan *plan);
