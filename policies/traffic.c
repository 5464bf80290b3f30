#include "policies/traffic.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    const Topology *topology;
    double *loads; /* two for each axis of each point; without a torus, out and in for each node */
    Traffic traffic;
} Counter;

static void load_link(Counter *counter, size_t link, double load) {
    counter->loads[link] += load;
    counter->traffic.busiest_link = GREATER(counter->traffic.busiest_link, counter->loads[link]);
}

static void load_route(Counter *counter, int from, int to, double load) {
    const Torus *torus = &counter->topology->torus;
    if (!torus->axes) {
        load_link(counter, 2 * (size_t)from, load);
        load_link(counter, 2 * (size_t)to + 1, load);
    }
    Point point = counter->topology->node[from].point, goal = counter->topology->node[to].point;
    for (int axis = 0; axis < torus->axes; axis++) {
        int offset = torus_offset(torus, axis, point.at[axis], goal.at[axis]);
        for (int hop = 0; hop < abs(offset); hop++) {
            size_t cell = torus_index(torus, &point);
            load_link(counter, 2 * (cell * torus->axes + axis) + (offset < 0), load);
            torus_step(torus, &point, axis, offset < 0 ? -1 : 1);
        }
    }
}

static void count_lane(Counter *counter, const Plan *plans, int lane) {
    const Topology *topology = counter->topology;
    Traffic *traffic = &counter->traffic;
    int *entries = allocate(topology->nodes, sizeof *entries);
    int blocks = LESSER(plans->blocks, topology->ranks); /* any beyond are scratch */
    for (int rank = 0; rank < topology->ranks; rank++) {
        for (int i = 0; i < plans[rank].lane[lane].count; i++) {
            const Step *step = &plans[rank].lane[lane].steps[i];
            int from = topology->node_of[rank], to = topology->node_of[step->peer];
            traffic->messages += step->kind == STEP_SEND && step->peer != rank;
            if (step->kind != STEP_SEND || from == to)
                continue;
            traffic->crossings++;
            entries[to]++;
            traffic->most_entries = GREATER(traffic->most_entries, entries[to]);
            load_route(counter, from, to, (double)step->range.count / blocks / plans->lanes);
        }
    }
    free(entries);
}

Traffic traffic_count(const Topology *topology, const Plan *plans) {
    const Torus *torus = &topology->torus;
    size_t places =
        torus->axes ? (size_t)torus_volume(torus) * torus->axes : (size_t)topology->nodes;
    Counter counter = {.topology = topology, .loads = allocate(2 * places, sizeof(double))};
    for (int lane = 0; lane < plans->lanes; lane++)
        count_lane(&counter, plans, lane);
    free(counter.loads);
    return counter.traffic;
}
