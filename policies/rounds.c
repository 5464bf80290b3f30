#include "policies/rounds.h"

#include "base/memory.h"

#include <stdlib.h>

Rounds rounds_of(const Task *task) {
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
    for (int64_t at = base + (end - 1 - base) / part * part; at > holder; at -= part)
        tree_link(tree, holder, survivor(rounds, at, round - 1));
    for (int64_t at = base; at + part <= holder; at += part)
        tree_link(tree, holder, survivor(rounds, at, round - 1));
    for (int64_t at = base; at < end; at += part)
        merge(rounds, at, round - 1, tree);
}

void rounds_grow(const Task *task, Forest *forest) {
    Rounds rounds = rounds_of(task);
    merge(&rounds, 0, rounds.rounds, forest_add(forest));
}

Join rounds_join(const Rounds *rounds, int round, int rank) {
    int64_t span = rounds->span[round + 1], base = rank - rank % span;
    Join join = {(int)base, (int)LESSER(base + span, rounds->ranks),
                 .part_size = (int)rounds->span[round]};
    join.parts = (join.end - join.base - 1) / join.part_size + 1;
    return join;
}

/* Parts that do not include the rank's own gather in the leftmost of them. */
void join_add_folds(const Join *join, int rank, const Step *terms, int count, Lane *lane) {
    int own = (rank - join->base) / join->part_size;
    for (int width = 1; width < join->parts; width *= 2) {
        for (int left = 0, right = width; right < join->parts;
             left += 2 * width, right += 2 * width) {
            bool own_is_right = own / width == right / width;
            int used = own_is_right ? left : right;
            int end = used == join->parts - 1 ? count : used + 1;
            int into = own / (2 * width) == left / (2 * width) ? -1 : terms[left].peer;
            for (const Step *term = terms + used; term < terms + end; term++)
                lane_add_fold(lane, own_is_right ? STEP_FOLD_LEFT : STEP_FOLD_RIGHT, term->peer,
                              term->range, into);
        }
    }
}

bool rounds_merge(const Task *task, int rank, Plan *plan) {
    Rounds rounds = rounds_of(task);
    Lane *lane = plan->lane;
    plan->depth = GREATER(rounds.rounds, 1);
    for (int round = 0, holder = rank; round < rounds.rounds && holder == rank; round++) {
        Join join = rounds_join(&rounds, round, rank);
        Step *terms = allocate(join.parts, sizeof *terms);
        for (int part = 0; part < join.parts; part++)
            terms[part] =
                (Step){.peer = survivor(&rounds, join.base + part * join.part_size, round),
                       .range = range_of(0, 1)};
        holder = survivor(&rounds, join.base, round + 1);
        if (holder == rank)
            join_add_folds(&join, rank, terms, join.parts, lane);
        else
            lane_add(lane, STEP_SEND, holder, range_of(0, 1));
        lane_end_round(lane);
        free(terms);
    }
    return true;
}
