/* The library's report names the strategy that really ran, and the built-in rules add its
 * parameters. */
#include "tools/collshim/tune/incumbent.h"

#include "base/memory.h"
#include "policies/candidates.h"
#include "tools/collshim/tune/stages.h"
#include "topo/resources.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* A job on one node is taken to be on ours. */
static bool is_oversubscribed(const Bench *bench) {
    cpu_set_t processors;
    if (bench->nodes > 1 || sched_getaffinity(0, sizeof processors, &processors) != 0)
        return false;
    int quota = probe_quota();
    return bench->ranks > CPU_COUNT(&processors) || (quota && bench->ranks > quota);
}

/* As much of a topology as rules look at. */
static Topology topology_outline(const Bench *bench, const Cell *cell, bool crowded) {
    return (Topology){
        .ranks = cell->comm_size, .nodes = bench_nodes(bench, cell), .crowded = crowded};
}

static Choice choice_built_in(const Rules *defaults, const Topology *topology, const Cell *cell) {
    Menu menu = menu_create(&(Rules){0}, defaults, topology);
    const Choice *passed = NULL;
    Choice choice =
        *menu_choose(&menu, cell->collective, cell_point_bytes(cell, POINT_MIDDLE), 0, &passed);
    menu_free(&menu);
    return choice;
}

static bool row_holds_middle(const ReportRow *row, const Cell *cell) {
    uint64_t middle = cell_point_bytes(cell, POINT_MIDDLE), most = row->max_bytes;
    return row->comm_size == cell->comm_size &&
           !strcmp(row->collective, collective_name_in(cell->collective, cell->form)) &&
           (!cell_is_sized(cell) || (most / 2 < middle && middle <= most));
}

/* That of most calls; NULL if the report has none. */
static const Strategy *strategy_reported(const Report *report, const Cell *cell) {
    const ReportRow *most = NULL;
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++)
        if (row_holds_middle(row, cell) && (!most || row->calls > most->calls))
            most = row;
    return most ? strategy_find(most->strategy) : NULL;
}

/* The report does not say whether the nodes form a torus, so the rules are read both ways. */
static Choice incumbent_of(const Rules *defaults, Topology topology, const Cell *cell,
                           const Strategy *reported) {
    for (topology.torus.axes = 0; topology.torus.axes <= 1; topology.torus.axes++) {
        Choice choice = choice_built_in(defaults, &topology, cell);
        if (!reported || reported == &STRATEGIES[choice.strategy])
            return choice;
    }
    return (Choice){.strategy = (int)(reported - STRATEGIES)};
}

void incumbents_find(Bench *bench, Cells *cells) {
    Probe *probes = allocate(cells->count, sizeof *probes);
    for (int index = 0; index < cells->count; index++) {
        Cell *cell = &cells->list[index];
        probes[index] = (Probe){cell, &cell->trials[STRATEGY_AUTO], POINT_MIDDLE, 0};
    }
    Report report = {0};
    /* Where launches are scarce, the search needs them more, and the rules alone must do. */
    if (cells->count && bench_has_time(bench, bench->latest_seconds, PILOT_SHARE + OVERRUN_SHARE))
        bench_profile(bench, "looking at auto", probes, cells->count, EXPLORE_SHARE, &report);
    bool crowded = is_oversubscribed(bench);
    Rules defaults = rules_built_in(DEFAULT_RULES);
    for (Cell *cell = cells->list; cell < cells->list + cells->count; cell++)
        cell->incumbent = incumbent_of(&defaults, topology_outline(bench, cell, crowded), cell,
                                       strategy_reported(&report, cell));
    rules_free(&defaults);
    report_free(&report);
    free(probes);
}

bool trial_is_alternative(const Bench *bench, const Cell *cell, const Trial *trial) {
    Topology topology = topology_outline(bench, cell, false);
    Choice choice = {.strategy = trial->strategy,
                     .parameters = trial->parameters,
                     .any_algorithm = trial->parameters.algorithm == SHM_BEST};
    return trial->strategy != STRATEGY_AUTO &&
           !choices_are_alike(&cell->incumbent, &choice, &topology, cell_whole_bytes(cell));
}

const Trial *cell_best_alternative(const Bench *bench, const Cell *cell) {
    const Trial *best = NULL;
    for (const Trial *trial = cell->trials; trial < cell->trials + cell->trial_count; trial++)
        if (trial->samples && trial_is_alternative(bench, cell, trial) &&
            (!best || trial_seconds(trial) < trial_seconds(best)))
            best = trial;
    return best;
}
