#include "tools/collshim/plan/node.h"

#include "base/format.h"
#include "base/memory.h"
#include "policies/checker.h"
#include "policies/groups.h"
#include "policies/registry.h"
#include "tools/collshim/plan/drawing.h"

#include <stdlib.h>

/* Each rank reads every rank that has something for it. */
static void add_direct_steps(const Task *task, int rank, Lane *lane) {
    for (int peer = 0; peer < task->topology->ranks; peer++) {
        bool is_rooted = collective_in(task->collective, ROOTED);
        if (peer == rank || (is_rooted && peer != task->root && rank != task->root))
            continue;
        bool outward = collective_has(task->collective, FROM_ROOT) == (rank == task->root);
        if (!is_rooted || outward)
            lane_add(lane, STEP_SEND, peer, range_of(0, 1));
        if (!is_rooted || !outward)
            lane_add(lane,
                     collective_has(task->collective, REDUCES) ? fold_toward(peer, rank)
                                                               : STEP_RECEIVE,
                     peer, range_of(0, 1));
    }
}

static void add_scan_steps(const Task *task, int rank, bool is_chain, Lane *lane) {
    for (int peer = is_chain ? GREATER(rank - 1, 0) : 0; peer < rank; peer++)
        lane_add(lane, STEP_FOLD_LEFT, peer, range_of(0, 1));
    lane_end_round(lane);
    for (int peer = rank + 1; peer < task->topology->ranks && (!is_chain || peer == rank + 1);
         peer++)
        lane_add(lane, STEP_SEND, peer, range_of(0, 1));
}

static void add_tree_steps(const Task *task, const Groups *groups, int top, Plan *plans) {
    Forest forest = {.ranks = groups->size};
    Tree *tree = forest_add(&forest);
    groups_grow(groups, top, tree);
    for (int rank = 0; rank < groups->size; rank++) {
        if (task->collective != BCAST)
            tree_lower_up(tree, rank, NULL, range_of(0, 1), plans[rank].lane);
        if (task->collective != REDUCE)
            tree_lower_down(tree, rank, NULL, range_of(0, 1), plans[rank].lane);
    }
    forest_free(&forest);
}

void node_plan_print(FILE *out, const Task *task, ShmAlgorithm algorithm, uint64_t bytes,
                     bool as_dot) {
    int ranks = task->topology->ranks;
    Groups groups = groups_create(task->topology, 0, false);
    Plan *plans = allocate(ranks, sizeof *plans);
    bool relays = algorithm == SHM_TREE || algorithm == SHM_SLICED;
    for (int rank = 0; rank < ranks; rank++) {
        plans[rank] = (Plan){.blocks = 1, .lanes = 1};
        if (collective_in(task->collective, SCANS))
            add_scan_steps(task, rank, algorithm == SHM_CHAIN, plans[rank].lane);
        else if (!relays)
            add_direct_steps(task, rank, plans[rank].lane);
    }
    Task drawn = *task;
    int tops = 1;
    if (algorithm == SHM_SLICED) {
        drawn.root = groups.rank_at[0];
        tops =
            collective_in(task->collective, REDUCE_SCATTERS) ? ranks : groups_slice_count(&groups);
    }
    if (relays)
        add_tree_steps(task, &groups, drawn.root, plans);
    char *caption =
        format_string("%s of %s bytes by shm algorithm=%s; ranks %d\n%s\n"
                      "tops          %d%s\n",
                      collective_name(task->collective), format_bytes(bytes).text,
                      SHM_ALGORITHMS[algorithm].name, ranks, SHM_ALGORITHMS[algorithm].summary,
                      relays ? tops : 0, tops > 1 ? ", of which the first is drawn" : "");
    drawing_print(out, &drawn, plans, caption, as_dot);
    free(caption);
    plans_free(plans, ranks);
    groups_free(&groups);
}
