#include "policies/candidates.h"

#include <stdlib.h>
#include <string.h>

enum { UNCUT_BYTES = 1 << 10 };

static bool are_equal(const Choice *a, const Choice *b) {
    return a->strategy == b->strategy &&
           memcmp(&a->parameters, &b->parameters, sizeof a->parameters) == 0;
}

/* Every segment then folds along the same tree. */
static bool follows_one_tree(const Choice *choice, Collective collective) {
    const Strategy *strategy = &STRATEGIES[choice->strategy];
    return strategy->algorithm && !collective_in(collective, strategy->algorithm->exchanges) &&
           !strategy_takes(strategy, PARAMETER_LANES);
}

static bool have_same_bits(const Choice *a, Choice b, Collective collective) {
    const Strategy *first = &STRATEGIES[a->strategy], *second = &STRATEGIES[b.strategy];
    if (a->strategy == STRATEGY_SHM)
        return b.strategy == STRATEGY_SHM;
    if (strategy_folds_in_pairs(first, &a->parameters))
        return strategy_folds_in_pairs(second, &b.parameters) && first->inside == second->inside;
    if (follows_one_tree(a, collective))
        b.parameters.segment = a->parameters.segment;
    return are_equal(a, &b);
}

/* The same plan and the same cut, with parameters that go beyond this call made equal. */
static Choice simplify(Choice choice, const Topology *topology, uint64_t whole_bytes) {
    Parameters *given = &choice.parameters;
    int members = STRATEGIES[choice.strategy].inside ? topology->nodes : topology->ranks;
    if (given->segment >= whole_bytes || (!given->segment && whole_bytes <= UNCUT_BYTES))
        given->segment = UINT64_MAX;
    if (given->degree >= members)
        given->degree = members;
    if (given->radix[0] >= members)
        given->radix[0] = members > 2 ? members : 0;
    return choice;
}

bool choices_are_alike(const Choice *a, const Choice *b, const Topology *topology,
                       uint64_t whole_bytes) {
    Choice first = simplify(*a, topology, whole_bytes),
           second = simplify(*b, topology, whole_bytes);
    /* Of the algorithms that plain `shm` could mean, the first counts. */
    if (first.any_algorithm && second.any_algorithm)
        first.parameters.algorithm = second.parameters.algorithm;
    return are_equal(&first, &second);
}

static bool is_new(const Candidates *candidates, const Choice *choice, const Topology *topology,
                   uint64_t whole_bytes) {
    for (int i = 0; i < candidates->count; i++)
        if (choices_are_alike(&candidates->list[i], choice, topology, whole_bytes))
            return false;
    return true;
}

/* Keeping rank order across nodes costs messages, so it is for the calls that must. */
static bool is_worth_trying(const Choice *choice, unsigned obstacles) {
    const Strategy *strategy = &STRATEGIES[choice->strategy];
    bool must_keep_order =
        obstacles & (ONLY(OBSTACLE_NON_COMMUTATIVE) | ONLY(OBSTACLE_REPRODUCIBLE));
    return !(choice->blocked_by & obstacles) &&
           (must_keep_order || strategy->inside ||
            !strategy_folds_in_pairs(strategy, &choice->parameters));
}

static void add(Candidates *candidates, const Choice *choice, Collective collective) {
    int place = candidates->count++;
    candidates->list[place] = *choice;
    if (choice->strategy == STRATEGY_NATIVE)
        candidates->native = place;
    if (have_same_bits(&candidates->list[CANDIDATE_BUILT_IN], *choice, collective))
        candidates->same_bits |= ONLY(place);
}

Candidates candidates_find(const Topology *topology, Collective collective, uint64_t bytes,
                           const Choice *built_in, unsigned obstacles) {
    Candidates candidates = {.native = -1};
    add(&candidates, built_in, collective);
    uint64_t whole =
        bytes * (collective_in(collective, TREE_COLLECTIVES | SCANS) ? 1 : topology->ranks);
    int count;
    Choice *choices = menu_list_candidates(topology, collective, &count);
    for (const Choice *choice = choices; choice < choices + count; choice++)
        if (candidates.count < RACE_MAX_CANDIDATES && choice_fits(choice, bytes) &&
            is_worth_trying(choice, obstacles) && is_new(&candidates, choice, topology, whole))
            add(&candidates, choice, collective);
    free(choices);
    return candidates;
}
