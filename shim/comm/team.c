#include "shim/comm/team.h"

#include "base/memory.h"
#include "shim/job/job.h"
#include "shim/shm/brief.h"

#include <utlist.h>

enum { IDLE_TEAMS = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Team *table, *idle;
static int idle_count;

/* NULL if some member is not in the world. */
static int *world_ranks(MPI_Group group, int size) {
    int *members = allocate(2 * (size_t)size, sizeof *members), *ranks = members + size;
    for (int rank = 0; rank < size; rank++)
        members[rank] = ranks[rank] = rank;
    /* Open MPI searches the world once for each rank. */
    if (group != job.group)
        PMPI_Group_translate_ranks(group, size, ranks, job.group, members);
    for (int rank = 0; rank < size; rank++) {
        if (members[rank] == MPI_UNDEFINED) {
            free(members);
            return NULL;
        }
    }
    return members;
}

static uint16_t find_short_bytes(const Team *team, Collective collective) {
    ShmAlgorithm algorithm = collective_in(collective, PERSONALIZED) ? SHM_PAIRS : SHM_FLAT;
    if (collective_has(collective, TYPED | NEIGHBORS) ||
        (collective_has(collective, REDUCES) && team->size > GROUP_MAX_SUBGROUPS))
        return 0;
    const Choice *choice = team->menu.choices[collective];
    bool fits = choice->strategy == STRATEGY_SHM && choice->bytes.low == 0 &&
                choice->parameters.algorithm == (int)algorithm && !choice->parameters.chunk;
    return fits ? LESSER(choice->bytes.high, BRIEF_MAX_BYTES) : 0;
}

static bool is_raced(const Choice *first) {
    bool is_all_native = first->strategy == STRATEGY_NATIVE && first->bytes.low == 0 &&
                         first->bytes.high == UINT64_MAX;
    return job.races && !(first->named && is_all_native);
}

static void join_node(Team *team) {
    const Topology *topology = &team->topology;
    int node = topology->node_of[team->rank], size = topology_node_size(topology, node);
    if (size == 1)
        return;
    int place = topology_place(topology, team->rank);
    team->by_location = roles_create(topology, node, place, false);
    team->by_rank = roles_create(topology, node, place, true);
    Topology alone = topology_even(size, 1, NULL);
    alone.crowded = job.oversubscribed;
    team->node_menu = menu_create(&(Rules){0}, &job.defaults, &alone);
    topology_free(&alone);
}

static Team *team_create(int *members, int size) {
    Team *team = allocate(1, sizeof *team);
    team->size = size;
    team->members = members;
    team->rank = -1;
    for (int rank = 0; rank < size; rank++)
        if (members[rank] == job.rank)
            team->rank = rank;
    team->topology = topology_project(&job.topology, members, size);
    team->topology.crowded = team->topology.nodes == 1 && job.oversubscribed;
    for (int node = 0; node < team->topology.nodes; node++)
        team->largest_node = GREATER(team->largest_node, topology_node_size(&team->topology, node));
    team->menu = menu_create(&job.named, &job.defaults, &team->topology);
    for (Form form = 0; form < FORM_COUNT; form++)
        team->menus[form] = form && job_has_rules_for(form)
                                ? menu_create_for(form, &job.named, &job.defaults, &team->topology)
                                : team->menu;
    unsigned in_reductions = job.options.reproducible ? ONLY(OBSTACLE_REPRODUCIBLE) : 0;
    team->always_native = menu_always(&team->menu, STRATEGY_NATIVE, job.obstacles, in_reductions);
    team->always_shm = menu_always(&team->menu, STRATEGY_SHM, job.obstacles, 0);
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        team->short_bytes[collective] = find_short_bytes(team, collective);
        team->raced |= is_raced(team->menu.choices[collective]) ? ONLY(collective) : 0;
    }
    if (team->rank >= 0)
        join_node(team);
    pthread_mutex_init(&team->plans_lock, NULL);
    return team;
}

static void team_free(Team *team) {
    pthread_mutex_destroy(&team->plans_lock);
    plan_cache_free(&team->plans);
    roles_free(&team->by_location);
    roles_free(&team->by_rank);
    menu_free(&team->node_menu);
    for (Form form = FORM_NONBLOCKING; form < FORM_COUNT; form++)
        if (job_has_rules_for(form))
            menu_free(&team->menus[form]);
    menu_free(&team->menu);
    topology_free(&team->topology);
    free(team->members);
    free(team);
}

static void leave_idle(Team *team) {
    DL_DELETE(idle, team);
    idle_count--;
}

static void drop_oldest_idle(void) {
    Team *oldest = idle;
    leave_idle(oldest);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an idle team is in the table. */
    HASH_DEL(table, oldest);
    team_free(oldest);
}

Team *team_acquire(int *members, int size) {
    Team *team;
    pthread_mutex_lock(&lock);
    HASH_FIND(hh, table, members, size * sizeof *members, team);
    if (team) {
        free(members);
        if (!team->users)
            leave_idle(team);
    } else {
        team = team_create(members, size);
        HASH_ADD_KEYPTR(hh, table, members, size * sizeof *members, team);
    }
    team->users++;
    pthread_mutex_unlock(&lock);
    return team;
}

Team *team_acquire_group(MPI_Group group) {
    int size;
    PMPI_Group_size(group, &size);
    int *members = world_ranks(group, size);
    return members ? team_acquire(members, size) : NULL;
}

void team_release(Team *team) {
    if (!team)
        return;
    pthread_mutex_lock(&lock);
    if (--team->users == 0) {
        DL_APPEND(idle, team);
        if (++idle_count > IDLE_TEAMS)
            drop_oldest_idle();
    }
    pthread_mutex_unlock(&lock);
}

void teams_stop(void) {
    while (idle)
        drop_oldest_idle();
}

const Plan *team_plan(Team *team, const Strategy *strategy, const Task *task, bool staged) {
    pthread_mutex_lock(&team->plans_lock);
    const Plan *plan = plan_cache_acquire(&team->plans, strategy, task, team->rank, staged);
    pthread_mutex_unlock(&team->plans_lock);
    return plan;
}
