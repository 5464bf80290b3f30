/*   0 1 2 3   4 5 6 7
 *   +-+-+-+   +-+-+-+     radix=4x2
 *   +---------+
 *
 * Each round joins neighbouring intervals of ranks: see rounds.h. With a root they merge, and
 * otherwise they swap: each member of an interval holds a share of its result. `halving` is the
 * swap with radix 2. */
#include "policies/rounds.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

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

/* A complete part has the rank's new share in one member, and a short one perhaps in several. */
static void add_swap_folds(const Join *join, int rank, const Range *before, Range share,
                           Lane *lane) {
    Step *terms = allocate(join->end - join->base, sizeof *terms);
    int count = 0;
    for (int peer = join->base; peer < join->end; peer++) {
        terms[count] = (Step){.peer = peer, .range = overlap(before[peer], share)};
        count += terms[count].range.count > 0;
    }
    if (count)
        join_add_folds(join, rank, terms, count, lane);
    free(terms);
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
        Join join = rounds_join(&rounds, round, rank);
        add_swap_folds(&join, rank, before, after[rank], lane);
        for (int distance = 1, size = join.end - join.base; distance < size; distance++) {
            int peer = join.base + (rank - join.base + distance) % size;
            lane_add(lane, STEP_SEND, peer, overlap(before[rank], after[peer]));
        }
        lane_end_round(lane);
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
    for (int distance = 1; distance < ranks; distance++) {
        int peer = (rank + distance) % ranks;
        lane_add(lane, STEP_RECEIVE, peer, overlap(shares[peer], range_of(rank, 1)));
        lane_add(lane, STEP_SEND, peer, overlap(shares[rank], range_of(peer, 1)));
    }
    lane_end_round(lane);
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
    if (task->collective == REDUCE)
        return rounds_merge(task, rank, plan);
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

const Algorithm RADIX_K = {.grow = rounds_grow,
                           .exchange = exchange,
                           .exchanges = REDUCTIONS | ALLGATHERS,
                           .parameters = ONLY(PARAMETER_RADIX),
                           .ordered = true,
                           .in_pairs = true};

const Algorithm HALVING = {.exchange = exchange,
                           .exchanges = ONLY(BCAST) | ONLY(ALLREDUCE),
                           .ordered = true,
                           .in_pairs = true};
