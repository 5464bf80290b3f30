/* What is worth trying for a kind of call, in a run and in `collshim tune`. */
#pragma once

#include "policies/menu.h"
#include "policies/race.h"

enum { CANDIDATE_BUILT_IN };

/* Plain data, so that it can travel. */
typedef struct {
    int count;
    int native;         /* its place, or -1 */
    unsigned same_bits; /* those that fold a reduction in the order of the built-in choice */
    Choice list[RACE_MAX_CANDIDATES];
} Candidates;

/* The built-in choice, `native`, and what CANDIDATE_RULES name, as far as the obstacles allow. */
Candidates candidates_find(const Topology *topology, Collective collective, uint64_t bytes,
                           const Choice *built_in, unsigned obstacles);

/* Whether the two would run a call with this much data in the same way. */
bool choices_are_alike(const Choice *a, const Choice *b, const Topology *topology,
                       uint64_t whole_bytes);
