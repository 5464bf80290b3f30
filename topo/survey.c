#include "topo/survey.h"

#include "base/memory.h"
#include "topo/hints.h"

#include <stdlib.h>
#include <string.h>

enum { LOGGED_NODES = 64 };

/* A node while it is being placed. */
typedef struct {
    char name[HOST_NAME_BYTES];
    char path[SLURM_ADDRESS_BYTES];
    int number;     /* before sorting */
    int first_rank; /* one of its ranks */
    int cell;       /* its index in the torus */
} Site;

typedef struct {
    const RankFacts *facts;
    int ranks;
    const Hints *hints;
    Torus torus;
    Hostfile file;
    Site *sites;
    int nodes;
    int *site_of; /* by rank: a site's `number` */
    const char *source;
} Survey;

static bool read_hints(const Hints *hints, Torus *torus, Hostfile *file, Problem *problem) {
    if (hints->torus && !hint_parse_torus(hints->torus, torus, problem))
        return problem_locate(problem, "COLLSHIM_TORUS");
    if (hints->topology_file) {
        char *text = text_read_file(hints->topology_file, problem);
        bool good = text && hostfile_parse(file, text, hints->topology_file, torus, problem);
        free_large(text);
        if (!good)
            return problem_locate(problem, "COLLSHIM_TOPOLOGY");
        *torus = file->torus;
    }
    if (hints->wrap && !hint_parse_wrap(hints->wrap, torus, problem))
        return problem_locate(problem, "COLLSHIM_WRAP");
    return true;
}

bool hints_check(const Hints *hints, Problem *problem) {
    Torus torus = {0};
    Hostfile file = {0};
    bool good = read_hints(hints, &torus, &file, problem);
    hostfile_free(&file);
    if (!good || !hints->node_map)
        return good;
    /* A list is checked against its own length, as the number of ranks is not known yet. */
    int capacity = (int)strlen(hints->node_map) + 1;
    int *map = allocate(capacity, sizeof *map);
    int listed = text_to_ints(hints->node_map, 0, INT32_MAX, map, capacity);
    good = hint_parse_node_map(hints->node_map, GREATER(listed, 1), map, problem);
    free(map);
    return good || problem_locate(problem, "COLLSHIM_NODE_MAP");
}

static int compare_by_label(const void *a, const void *b, void *labels) {
    int left = *(const int *)a, right = *(const int *)b;
    const int *label = labels;
    return label[left] != label[right] ? (label[left] > label[right] ? 1 : -1) : left - right;
}

/* One site for each distinct label. */
static void add_sites(Survey *survey, int *label) {
    int *ranks = allocate(survey->ranks, sizeof *ranks);
    for (int rank = 0; rank < survey->ranks; rank++)
        ranks[rank] = rank;
    qsort_r(ranks, survey->ranks, sizeof *ranks, compare_by_label, label);
    for (int i = 0; i < survey->ranks; i++) {
        int rank = ranks[i];
        if (i == 0 || label[rank] != label[ranks[i - 1]]) {

            Site *site = &survey->sites[survey->nodes];
            *site = (Site){.number = survey->nodes++, .first_rank = rank};
            if (survey->hints->node_map)
                snprintf(site->name, sizeof site->name, "node%d", label[rank]);
            else
                memcpy(site->name, survey->facts[rank].host, sizeof site->name);
        }
        survey->site_of[rank] = survey->nodes - 1;
    }
    free(ranks);
}

static bool find_sites(Survey *survey, Problem *problem) {
    const RankFacts *facts = survey->facts;
    const char *map = survey->hints->node_map;
    int *label = allocate(survey->ranks, sizeof *label);
    for (int rank = 0; rank < survey->ranks; rank++)
        label[rank] = facts[rank].machine;
    bool good = !map || hint_parse_node_map(map, survey->ranks, label, problem);
    if (good)
        add_sites(survey, label);
    free(label);
    for (int rank = 0; good && rank < survey->ranks; rank++) {
        int other = survey->sites[survey->site_of[rank]].first_rank;
        if (facts[rank].machine != facts[other].machine)
            good = problem_set(problem,
                               "'%.80s' joins rank %d on '%s' with rank %d on '%s'; a pretend node "
                               "must lie inside one real node",
                               map, other, facts[other].host, rank, facts[rank].host);
    }
    return good || problem_locate(problem, "COLLSHIM_NODE_MAP");
}

/* strverscmp alone would put n010 before n09 and n9. */
static int compare_naturally(const char *a, const char *b) {
    static const char digits[] = "0123456789";
    for (;; a++, b++) {
        if (strspn(a, digits) && strspn(b, digits)) {
            char *after_a, *after_b;
            unsigned long long left = strtoull(a, &after_a, 10), right = strtoull(b, &after_b, 10);
            if (left != right)
                return left > right ? 1 : -1;
            a = after_a, b = after_b;
        }
        /* The dot sorts first, so that a path's children stay together. */
        if (*a != *b || !*a)
            return (*a == '.' ? 1 : 2 * (unsigned char)*a) -
                   (*b == '.' ? 1 : 2 * (unsigned char)*b);
    }
}

static int compare_sites(const void *a, const void *b) {
    const Site *left = a, *right = b;
    int order = left->cell - right->cell;
    order = order ? order : compare_naturally(left->path, right->path);
    order = order ? order : compare_naturally(left->name, right->name);
    return order ? order : left->number - right->number;
}

static bool place_from_file(Survey *survey, Problem *problem) {
    survey->source = "COLLSHIM_TOPOLOGY";
    for (Site *site = survey->sites; site < survey->sites + survey->nodes; site++) {
        const Host *host = hostfile_find(&survey->file, site->name);
        if (!host)
            return problem_set(problem, "COLLSHIM_TOPOLOGY: %s: no line for host '%s'",
                               survey->hints->topology_file, site->name);
        if (host->path && strlen(host->path) >= sizeof site->path)
            return problem_set(problem, "COLLSHIM_TOPOLOGY: %s:%d: the path is over %zu bytes long",
                               survey->hints->topology_file, host->line, sizeof site->path - 1);
        site->cell = torus_index(&survey->torus, &host->point);
        snprintf(site->path, sizeof site->path, "%s", host->path ? host->path : "");
    }
    return true;
}

static bool place_by_name(Survey *survey, Problem *problem) {
    survey->source = "COLLSHIM_TORUS";
    if (torus_volume(&survey->torus) != survey->nodes)
        return problem_set(problem,
                           "COLLSHIM_TORUS: '%.80s' holds %d nodes, but the job has %d; give "
                           "extents that fit, or each host's place in a COLLSHIM_TOPOLOGY file",
                           survey->hints->torus, torus_volume(&survey->torus), survey->nodes);
    qsort(survey->sites, survey->nodes, sizeof(Site), compare_sites);
    for (int node = 0; node < survey->nodes; node++)
        survey->sites[node].cell = node;
    return true;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A rank that inherits another node's variables has that node's name too. */
static bool slurm_names_are_own(const Survey *survey) {
    const char **names = allocate(survey->nodes, sizeof *names);
    for (int node = 0; node < survey->nodes; node++)
        names[node] = survey->facts[survey->sites[node].first_rank].slurm_name;
    qsort(names, survey->nodes, sizeof *names, compare_names);
    bool distinct = *names[0];
    for (int node = 1; node < survey->nodes; node++)
        distinct = distinct && strcmp(names[node - 1], names[node]) != 0;
    free(names);
    return distinct;
}

/* Slurm's paths count only if every node has one of its own. */
static void place_from_slurm(Survey *survey, FILE *log) {
    bool *known = allocate(survey->nodes, sizeof *known), offered = false;
    bool has_names = slurm_names_are_own(survey);
    for (int rank = 0; rank < survey->ranks; rank++) {
        const RankFacts *facts = &survey->facts[rank];
        Site *site = &survey->sites[survey->site_of[rank]];
        offered = offered || *facts->slurm_address;
        const char *address = facts->slurm_address;
        if (hint_parse_slurm(address, facts->host, site->path, sizeof site->path) ||
            (has_names &&
             hint_parse_slurm(address, facts->slurm_name, site->path, sizeof site->path)))
            known[site->number] = true;
    }
    int stale = 0;
    while (stale < survey->nodes && known[stale])
        stale++;
    free(known);
    survey->source = "SLURM_TOPOLOGY_ADDR";
    if (stale == survey->nodes)
        return;
    const RankFacts *facts = &survey->facts[survey->sites[stale].first_rank];
    if (offered && log)
        fprintf(log, "collshim: SLURM_TOPOLOGY_ADDR is stale and ignored: '%s' on host '%s'\n",
                facts->slurm_address, facts->host);
    for (int node = 0; node < survey->nodes; node++)
        survey->sites[node].path[0] = '\0';
}

/* The part of a path that names its switch at one level. The last level takes all that is left. */
static size_t prefix_length(const char *path, int level) {
    const char *end = strchrnul(path, '.');
    for (int i = 0; *end && (i < level || level == SWITCH_MAX_LEVELS - 1); i++)
        end = strchrnul(end + 1, '.');
    return (size_t)(end - path);
}

static void number_switches(const Site *sites, Topology *topology) {
    for (int node = 0; node < topology->nodes; node++) {
        const char *path = sites[node].path, *before = sites[GREATER(node - 1, 0)].path;
        for (int level = 0; level < SWITCH_MAX_LEVELS; level++) {
            size_t length = prefix_length(path, level);
            bool same = length == prefix_length(before, level) && !strncmp(path, before, length);
            topology->node[node].switches[level] =
                same ? topology->node[GREATER(node - 1, 0)].switches[level] : node;
            if (length > (level ? prefix_length(path, level - 1) : 0))
                topology->switch_levels = GREATER(topology->switch_levels, level + 1);
        }
    }
}

static Topology assemble(Survey *survey) {
    qsort(survey->sites, survey->nodes, sizeof(Site), compare_sites);
    Topology topology = topology_create(survey->ranks, survey->nodes);
    topology.torus = survey->torus;
    int *node_of_site = allocate(survey->nodes, sizeof *node_of_site);
    for (int node = 0; node < survey->nodes; node++) {
        node_of_site[survey->sites[node].number] = node;
        topology.node[node].point = torus_point(&survey->torus, survey->sites[node].cell);
    }
    for (int rank = 0; rank < survey->ranks; rank++) {
        topology.node_of[rank] = node_of_site[survey->site_of[rank]];
        topology.binding[rank] = survey->facts[rank].binding;
    }
    free(node_of_site);
    number_switches(survey->sites, &topology);
    topology_index(&topology);
    return topology;
}

static void log_node(const Site *site, const Topology *topology, int node, FILE *log) {
    fprintf(log, "collshim:   %s", site->name);
    for (int axis = 0; axis < topology->torus.axes; axis++)
        fprintf(log, "%s%d", axis ? "," : " at ", topology->node[node].point.at[axis]);
    fprintf(log, "%s%s: ranks", *site->path ? " under " : "", site->path);
    for (int i = topology->first[node]; i < topology->first[node + 1]; i++) {
        const int *group = topology->binding[topology->members[i]].group;
        fprintf(log, " %d", topology->members[i]);
        for (int level = 0; group[LEVEL_PACKAGE] >= 0 && level < LEVEL_COUNT; level++)
            fprintf(log, group[level] < 0 ? "%c*" : "%c%d", level ? '/' : '@', group[level]);
    }
    fputc('\n', log);
}

static void log_survey(const Survey *survey, const Topology *topology, FILE *log) {
    const Torus *torus = &topology->torus;
    fprintf(log,
            "collshim: %d ranks on %d nodes (from %s); bound ranks show as "
            "rank@package/NUMA/L3 (from hwloc)\n",
            topology->ranks, topology->nodes,
            survey->hints->node_map ? "COLLSHIM_NODE_MAP" : "MPI");
    for (int axis = 0; axis < torus->axes; axis++)
        fprintf(log, "%s%d", axis ? "x" : "collshim: torus ", torus->extent[axis]);
    for (int axis = 0; axis < torus->axes; axis++)
        fprintf(log, "%s%d", axis ? "," : ", wrap ", torus->wrap[axis]);
    if (topology->switch_levels)
        fprintf(log, "collshim: %d levels of switches", topology->switch_levels);
    if (torus->axes || topology->switch_levels)
        fprintf(log, " (from %s)\n", survey->source);
    for (int node = 0; node < LESSER(topology->nodes, LOGGED_NODES); node++)
        log_node(&survey->sites[node], topology, node, log);
    if (topology->nodes > LOGGED_NODES)
        fprintf(log, "collshim:   and %d more nodes\n", topology->nodes - LOGGED_NODES);
}

bool survey_run(const RankFacts *facts, int ranks, const Hints *hints, Topology *topology,
                FILE *log, Problem *problem) {
    Survey survey = {.facts = facts, .ranks = ranks, .hints = hints};
    survey.site_of = allocate(ranks, sizeof(int));
    survey.sites = allocate(ranks, sizeof(Site));
    bool good =
        read_hints(hints, &survey.torus, &survey.file, problem) && find_sites(&survey, problem);
    if (good && hints->topology_file)
        good = place_from_file(&survey, problem);
    else if (good && hints->torus)
        good = place_by_name(&survey, problem);
    else if (good)
        place_from_slurm(&survey, log);
    if (good)
        *topology = assemble(&survey);
    if (good && log)
        log_survey(&survey, topology, log);
    hostfile_free(&survey.file);
    free_large(survey.sites);
    free(survey.site_of);
    return good;
}
