/* The rules as they apply to one topology: for each collective, a short list to scan by size. */
#pragma once

#include "policies/registry.h"
#include "policies/rules.h"

/* Facts about a call, known to all its ranks, that rule some strategies out. */
typedef enum {
    OBSTACLE_DEVICES,
    OBSTACLE_NO_TAGS,
    OBSTACLE_SEVERAL_NODES,
    OBSTACLE_NO_SHARED_MEMORY,
    OBSTACLE_LARGE_ELEMENT,
    OBSTACLE_NON_COMMUTATIVE,
    OBSTACLE_REPRODUCIBLE,
    OBSTACLE_LIBRARY_FASTER, /* rules out built-in choices only */
    OBSTACLE_COUNT
} Obstacle;

typedef struct {
    Interval bytes;
    unsigned blocked_by; /* ONLY(OBSTACLE_...) */
    bool named;          /* by the user, not by the built-in rules */
    int strategy;
    Parameters parameters;
} Choice;

typedef struct {
    Choice *choices[COLLECTIVE_COUNT]; /* each list ends with one that always applies */
} Menu;

Menu menu_create(const Rules *named, const Rules *defaults, const Topology *topology);
void menu_free(Menu *menu);

/* The first choice that applies. `passed`, which must start as NULL, gets the first named one that
 * an obstacle ruled out. */
static inline const Choice *menu_choose(const Menu *menu, Collective collective, uint64_t bytes,
                                        unsigned obstacles, const Choice **passed) {
    for (const Choice *choice = menu->choices[collective];; choice++) {
        if (bytes < choice->bytes.low || bytes > choice->bytes.high)
            continue;
        if (!(choice->blocked_by & obstacles))
            return choice;
        if (!*passed && choice->named)
            *passed = choice;
    }
}

/* The collectives whose first choice is this strategy at every size. Reductions are left out if one
 * of the obstacles that they may meet would block it. */
unsigned menu_always(const Menu *menu, int strategy, unsigned obstacles);

/* Completes the sentence "STRATEGY ...". */
const char *obstacle_text(Obstacle obstacle);
