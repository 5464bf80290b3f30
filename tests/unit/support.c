#include "tests/unit/support.h"

#include "topo/hints.h"

#include <stdio.h>
#include <unistd.h>

Torus torus_of(const char *extents, const char *wrap) {
    Torus torus = {0};
    Problem problem;
    assert_true(hint_parse_torus(extents, &torus, &problem));
    assert_true(!wrap || hint_parse_wrap(wrap, &torus, &problem));
    return torus;
}

Topology topology_of_map(const char *map) {
    int ranks = (int)strlen(map), nodes = 0;
    for (int rank = 0; rank < ranks; rank++)
        nodes = GREATER(nodes, map[rank] - '0' + 1);
    Topology topology = topology_create(ranks, nodes);
    for (int rank = 0; rank < ranks; rank++)
        topology.node_of[rank] = map[rank] - '0';
    topology_index(&topology);
    return topology;
}

Topology topology_on(Torus torus, const int *cells, int count) {
    Topology whole = topology_even(torus_volume(&torus), torus_volume(&torus), &torus);
    if (!cells)
        return whole;
    Topology part = topology_project(&whole, cells, count);
    topology_free(&whole);
    return part;
}

Plan *plans_checked(const Strategy *strategy, const Task *task, Verdict *verdict) {
    Problem problem;
    Verdict unwanted;
    Plan *plans = plans_create(strategy, task);
    if (!plans_check(task, plans, verdict ? verdict : &unwanted, &problem))
        fail_msg("%s by %s, %d ranks on %d nodes, root %d: %s", collective_name(task->collective),
                 strategy->name, task->topology->ranks, task->topology->nodes, task->root,
                 problem.text);
    return plans;
}

int plan_parent(const Plan *plan, int lane) {
    for (int step = 0; step < plan->lane[lane].count; step++)
        if (plan->lane[lane].steps[step].kind == STEP_RECEIVE)
            return plan->lane[lane].steps[step].peer;
    return -1;
}

int draw(uint32_t *seed, int limit) {
    *seed = *seed * 1103515245U + 12345U;
    return (int)((uint64_t)*seed * (uint32_t)limit >> 32);
}

char *file_create(const char *content, size_t bytes) {
    static char path[32];
    snprintf(path, sizeof path, "unit-XXXXXX");
    int file = mkstemp(path);
    assert_int_equal(write(file, content, bytes), bytes);
    close(file);
    return path;
}
