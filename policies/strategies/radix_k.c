/*   0 1 2 3   4 5 6 7     radix=4x2. Each round joins neighbouring intervals of ranks. In a merge
 *   +-+-+-+   +-+-+-+     one member holds an interval's result; in a swap its members hold a share
 *   +---------+           each. `halving` is the swap with radix 2, and serves broadcast too.
 */
#include "policies/strategy.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* After round r, intervals of span[r] ranks are joined. */
typedef struct {
    int ranks, root, rounds;
    int64_t span[32];
} Rounds;

static Rounds rounds_of(const Task *task) {
    Rounds rounds = {.ranks = task->topology->ranks, .root = task->root, .span = {1}};
    for (int radix = 2, r = 0; rounds.span[r] < rounds.ranks; r = ++rounds.rounds) {
        if (r < RADIX_MAX_ROUNDS && task->parameters.radix[r])
            radix = task->parameters.radix[r];
        rounds.span[r + 1] = rounds.span[r] * radix;
    }
    return rounds;
}

/* The member with the root's digits, or the nearest to it where the interval is short. */
static int survivor(const Rounds *rounds, int64_t base, int round) {
    for (; round > 0; round--) {
        int64_t part = rounds->span[round - 1];
        int64_t digit = rounds->root % rounds->span[round] / part;
        base += LESSER(digit, (rounds->ranks - 1 - base) / part) * part;
    }
    return (int)base;
}

static void merge(const Rounds *rounds, int64_t base, int round, Tree *tree) {
    if (round == 0)
        return;
    int64_t part = rounds->span[round - 1], end = LESSER(base + rounds->span[round], rounds->ranks);
    int holder = survivor(rounds, base, round);
    /* The farthest first, so that folds work outward in rank order. */
    for (int64_t at = base + (end - 1 - base) / part * part; at > holder; at -= part)
        tree_link(tree, holder, survivor(rounds, at, round - 1));
    for (int64_t at = base; at + part <= holder; at += part)
        tree_link(tree, holder, survivor(rounds, at, round - 1));
    for (int64_t at = base; at < end; at += part)
        merge(rounds, at, round - 1, tree);
}

static void grow(const Task *task, Forest *forest) {
    Rounds rounds = rounds_of(task);
    merge(&rounds, 0, rounds.rounds, forest_add(forest));
}

static Range overlap(Range a, Range b) {
    int first = GREATER(a.first, b.first);
    return range_of(first, LESSER(a.first + a.count, b.first + b.count) - first);
}

/* The complete parts of an interval divide their shares. A short last part hands its own over,
 * unless it is alone. */
static Range share_after(const Rounds *rounds, int round, int rank, Range before) {
    int64_t part = rounds->span[round], base = rank - rank % rounds->span[round + 1];
    int64_t complete = LESSER(rounds->span[round + 1], rounds->ranks - base) / part;
    int64_t digit = (rank - base) / part;
    if (digit >= complete)
        return complete ? range_of(0, 0) : before;
    int low = (int)(before.count * digit / complete);
    return range_of(before.first + low, (int)(before.count * (digit + 1) / complete) - low);
}

/* One round in which the shares of ranks `low` to `high` go from `before` to `after`. */
static void add_handover(Lane *lane, int rank, int low, int high, const Range *before,
                         const Range *after, bool fold) {
    for (int distance = 1; distance < high - low; distance++) {
        for (int peer = rank - distance; peer <= rank + distance; peer += 2 * distance) {
            if (peer < low || peer >= high)
                continue;
            lane_add(lane, fold ? fold_toward(peer, rank) : STEP_RECEIVE, peer,
                     overlap(before[peer], after[rank]));
            lane_add(lane, STEP_SEND, peer, overlap(before[rank], after[peer]));
        }
    }
    lane_end_round(lane);
}

/* Adds the swap, and returns each rank's final share for the caller to free. */
static Range *add_swap(const Task *task, int rank, Lane *lane) {
    Rounds rounds = rounds_of(task);
    int ranks = rounds.ranks;
    Range *before = allocate(ranks, sizeof *before), *after = allocate(ranks, sizeof *after);
    for (int peer = 0; peer < ranks; peer++)
        before[peer] = range_of(0, ranks);
    for (int round = 0; round < rounds.rounds; round++) {
        for (int peer = 0; peer < ranks; peer++)
            after[peer] = share_after(&rounds, round, peer, before[peer]);
        int64_t span = rounds.span[round + 1], low = rank - rank % span;
        add_handover(lane, rank, (int)low, (int)LESSER(low + span, ranks), before, after, true);
        memcpy(before, after, ranks * sizeof *before);
    }
    free(after);
    return before;
}

/* The root deals out the shares; the swap run backward then gathers them, except at the root. */
static void add_broadcast(const Task *task, int rank, const Range *shares, Lane *swap, Lane *lane) {
    if (rank != task->root)
        lane_add(lane, STEP_RECEIVE, task->root, shares[rank]);
    for (int peer = 0; rank == task->root && peer < task->topology->ranks; peer++)
        if (peer != rank)
            lane_add_fanned(lane, STEP_SEND, peer, shares[peer]);
    lane_end_round(lane);
    for (Step *step = swap->steps; step < swap->steps + swap->count; step++)
        if ((step->kind == STEP_SEND ? rank : step->peer) == task->root)
            step->range.count = 0;
    lane_add_mirrored(lane, swap);
}

/* Moves the shares on until rank i holds block i. */
static void add_delivery(int ranks, int rank, const Range *shares, Lane *lane) {
    Range *wanted = allocate(ranks, sizeof *wanted);
    for (int peer = 0; peer < ranks; peer++)
        wanted[peer] = range_of(peer, 1);
    add_handover(lane, rank, 0, ranks, shares, wanted, false);
    free(wanted);
}

/* An allgather is a reduce-scatter run backward, so its longest messages join near ranks. A rank's
 * own block is cut out of what it receives. */
static void add_allgather(int rank, const Lane *scatter, Lane *lane) {
    Lane cut = {0};
    for (const Step *step = scatter->steps; step < scatter->steps + scatter->count; step++) {
        int own = step->kind == STEP_SEND ? rank : step->peer;
        lane_add(&cut, step->kind, step->peer, overlap(step->range, range_of(0, own)));
        lane_add(&cut, step->kind, step->peer,
                 overlap(step->range, range_of(own + 1, INT32_MAX - own - 1)));
        if (step->ends_round)
            lane_end_round(&cut);
    }
    lane_add_mirrored(lane, &cut);
    free(cut.steps);
}

static bool exchange(const Task *task, int rank, Plan *plan) {
    int ranks = plan->blocks = task->topology->ranks;
    Lane unused = {0}, *swap = collective_in(task->collective, REDUCTIONS) ? plan->lane : &unused;
    Range *shares = add_swap(task, rank, swap);
    if (collective_in(task->collective, REDUCE_SCATTERS | ALLGATHERS))
        add_delivery(ranks, rank, shares, swap);
    if (task->collective == BCAST)
        add_broadcast(task, rank, shares, swap, plan->lane);
    else if (collective_in(task->collective, ALLGATHERS))
        add_allgather(rank, swap, plan->lane);
    else if (task->collective == ALLREDUCE)
        lane_add_mirrored(plan->lane, swap);
    free(unused.steps);
    free(shares);
    return true;
}

const Algorithm RADIX_K = {.grow = grow,
                           .exchange = exchange,
                           .exchanges = ONLY(ALLREDUCE) | REDUCE_SCATTERS | ALLGATHERS,
                           .parameters = ONLY(PARAMETER_RADIX),
                           .ordered = true};

const Algorithm HALVING = {
    .exchange = exchange, .exchanges = ONLY(BCAST) | ONLY(ALLREDUCE), .ordered = true};
