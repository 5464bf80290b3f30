/* The rules as they apply to one topology: for each collective, a short list to scan by size. */
#pragma once

#include "policies/registry.h"
#include "policies/rules.h"

/* Facts about a call, known to all its ranks, that rule some strategies out. */
typedef enum {
    OBSTACLE_DEVICES,
    OBSTACLE_FAULT_TOLERANCE,
    OBSTACLE_OUTSIDERS,
    OBSTACLE_NOT_SET_UP,
    OBSTACLE_NO_HOOK,
    OBSTACLE_ARGUMENTS,
    OBSTACLE_NO_TAGS,
    OBSTACLE_SEVERAL_NODES,
    OBSTACLE_NO_SHARED_MEMORY,
    OBSTACLE_LARGE_ELEMENT,
    OBSTACLE_NON_COMMUTATIVE,
    OBSTACLE_REPRODUCIBLE,
    OBSTACLE_LIBRARY_FASTER, /* rules out built-in choices only */
    OBSTACLE_LOST_RACE,      /* rules nothing out, and is only reported */
    OBSTACLE_COUNT
} Obstacle;

typedef struct {
    Interval bytes;
    unsigned blocked_by; /* ONLY(OBSTACLE_...) */
    bool named;          /* by the user, not by the built-in rules */
    bool any_algorithm;  /* the rule said plain `shm` */
    int strategy;
    Parameters parameters;
} Choice;

static inline bool choice_fits(const Choice *choice, uint64_t bytes) {
    return bytes >= choice->bytes.low && bytes <= choice->bytes.high;
}

typedef struct {
    Choice *choices[COLLECTIVE_COUNT]; /* each list ends with one that always applies */
} Menu;

Menu menu_create(const Rules *named, const Rules *defaults, const Topology *topology);
/* The same for another form, whose own rules come first. */
Menu menu_create_for(Form form, const Rules *named, const Rules *defaults,
                     const Topology *topology);
void menu_free(Menu *menu);

/* All of CANDIDATE_RULES that apply, for the caller to free. */
Choice *menu_list_candidates(const Topology *topology, Collective collective, int *count);

/* Obstacles that the built-in rules expect, and that are no news to a user who named nothing. */
enum {
    ROUTINE_OBSTACLES =
        ONLY(OBSTACLE_SEVERAL_NODES) | ONLY(OBSTACLE_NON_COMMUTATIVE) | ONLY(OBSTACLE_REPRODUCIBLE)
};

/* The first choice that applies. `passed`, which must start as NULL, gets the first one that an
 * obstacle ruled out, unless that is routine. */
static inline const Choice *menu_choose(const Menu *menu, Collective collective, uint64_t bytes,
                                        unsigned obstacles, const Choice **passed) {
    for (const Choice *choice = menu->choices[collective];; choice++) {
        if (!choice_fits(choice, bytes))
            continue;
        if (!(choice->blocked_by & obstacles))
            return choice;
        if (!*passed && (choice->named || (choice->blocked_by & obstacles & ~ROUTINE_OBSTACLES)))
            *passed = choice;
    }
}

/* Those of a communicator's obstacles that concern a collective. */
static inline unsigned obstacles_for(Collective collective, unsigned obstacles) {
    return collective_has(collective, NO_DATA) ? obstacles & ~ONLY(OBSTACLE_DEVICES) : obstacles;
}

/* The collectives that take this strategy at every size under the obstacles, and whether or not a
 * reduction meets any of `in_reductions` too. */
unsigned menu_always(const Menu *menu, int strategy, unsigned obstacles, unsigned in_reductions);

/* Completes the sentence "STRATEGY ...". */
const char *obstacle_text(Obstacle obstacle);
