/* What all communicators with the same members, in the same order, have in common: topology, rules
 * and plans. A few teams outlive their communicators, since programs split the same way again. */
#pragma once

#include "policies/menu.h"
#include "policies/plan_cache.h"
#include "shim/job/library.h"
#include "shim/shm/roles.h"

#include <pthread.h>
#include <uthash.h>

typedef struct Team {
    int size;
    int rank;     /* of this process; -1 in an intercommunicator's remote group */
    int *members; /* their ranks in the world */
    Topology topology;
    int largest_node; /* in ranks */
    Menu menu;
    Menu menus[FORM_COUNT]; /* copies of it, but for forms that have rules of their own */
    uint16_t short_bytes[COLLECTIVE_COUNT]; /* up to which the rules give what brief.h does */
    unsigned always_native, always_shm;     /* sets of collectives, under the job's obstacles */
    unsigned raced; /* those for which the user has left some size to `auto` */

    /* Among the members on this rank's node, if there are others. */
    Roles by_location, by_rank;
    Menu node_menu; /* for the stages inside the node */

    pthread_mutex_t plans_lock;
    PlanCache plans;
    unsigned reported; /* communicators whose calls the report has named */
    int users;
    struct Team *prev, *next; /* among those without users */
    UT_hash_handle hh;
} Team;

/* It takes over `members`, their ranks in the world. */
Team *team_acquire(int *members, int size);

/* NULL if a member is outside the world. */
Team *team_acquire_group(MPI_Group group);
void team_release(Team *team);

/* Frees those that are kept without users. */
void teams_stop(void);

/* This rank's plan, to be given to plan_release. */
const Plan *team_plan(Team *team, const Strategy *strategy, const Task *task, bool staged);
