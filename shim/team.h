/* What all communicators with the same members, in the same order, have in common: topology, rules
 * and plans. A few teams outlive their communicators, since programs split the same way again. */
#pragma once

#include "policies/menu.h"
#include "policies/plan_cache.h"
#include "shim/library.h"

#include <pthread.h>
#include <uthash.h>

typedef struct Team {
    int size;
    int rank;     /* of this process; -1 in an intercommunicator's remote group */
    int *members; /* their ranks in the world */
    Topology topology;
    int largest_node; /* in ranks */
    Menu menu;
    unsigned always_native; /* a set of collectives */

    pthread_mutex_t plans_lock;
    PlanCache plans;
    int users;
    struct Team *prev, *next; /* among those without users */
    UT_hash_handle hh;
} Team;

/* NULL if a member is outside the world. */
Team *team_acquire(MPI_Group group);
void team_release(Team *team);

/* This rank's plan, to be given to plan_release. */
const Plan *team_plan(Team *team, const Strategy *strategy, const Task *task, bool staged);
