/* Each launch takes every cell one step on: first the candidates that `auto` races, then each
 * strategy as it comes, then other parameters for the best, then the leaders again until their
 * medians can be trusted. */
#include "tools/collshim/tune/stages.h"

#include "base/memory.h"
#include "policies/candidates.h"
#include "tools/collshim/tune/incumbent.h"

#include <math.h>
#include <stdlib.h>

enum { LEADERS = 3 };

/* Times the best: beyond the first a trial is not followed up, and beyond the second it is not
 * tried at the next size, if that is a costly one. */
static const double PROMISING = 1.5, HOPELESS = 2.5;
static const double NEAR_EQUAL = 1.05;

static const struct {
    Parameter parameter;
    int value;
} VARIATIONS[] = {
    {PARAMETER_DEGREE, 4},         {PARAMETER_RADIX, 4},         {PARAMETER_SEGMENT, 128 << 10},
    {PARAMETER_SEGMENT, 16 << 10}, {PARAMETER_DEGREE, 8},        {PARAMETER_RADIX, 8},
    {PARAMETER_SEGMENT, 1 << 20},  {PARAMETER_SEGMENT, 4 << 10}, {PARAMETER_DEGREE, 2},
    {PARAMETER_LANES, 1},          {PARAMETER_LANES, 2}};

static Trial *trial_find(const Cell *cell, int strategy, const Parameters *parameters) {
    for (int index = 0; index < cell->trial_count; index++)
        if (trial_equals(&cell->trials[index], strategy, parameters))
            return &cell->trials[index];
    return NULL;
}

/* How many trials other than auto are faster. */
static int trial_place(const Cell *cell, const Trial *trial) {
    int place = 0;
    for (int index = STRATEGY_NATIVE; index < cell->trial_count; index++)
        place += trial_seconds(&cell->trials[index]) < trial_seconds(trial);
    return place;
}

static double best_seconds(const Cell *cell) {
    double best = INFINITY;
    for (int index = 0; index < cell->trial_count; index++)
        best = fmin(best, trial_seconds(&cell->trials[index]));
    return best;
}

static bool is_candidate(const Bench *bench, const Cell *cell, int strategy) {
    bool one_node = bench_nodes(bench, cell) == 1;
    return collective_in(cell->collective, strategy_collectives(&STRATEGIES[strategy])) &&
           (one_node ? !STRATEGIES[strategy].inside : strategy != STRATEGY_SHM);
}

static Trial *next_raced(const Bench *bench, Cell *cell) {
    Topology topology = topology_even(cell->comm_size, bench_nodes(bench, cell), NULL);
    Candidates raced =
        candidates_find(&topology, cell->collective, cell_point_bytes(cell, POINT_MIDDLE),
                        &(Choice){.strategy = STRATEGY_AUTO}, 0);
    topology_free(&topology);
    for (const Choice *choice = raced.list; choice < raced.list + raced.count; choice++)
        if (!trial_find(cell, choice->strategy, &choice->parameters))
            return cell_add_trial(cell, choice->strategy, choice->parameters);
    return NULL;
}

/* A bad strategy can take many times a costly cell's cost, so there the cell below tries it first.
 * Sets `waits` if that has yet to happen. */
static Trial *next_strategy(const Bench *bench, const Cells *cells, Cell *cell, bool *waits) {
    const Parameters plain = {0};
    bool is_costly = trial_seconds(&cell->trials[STRATEGY_AUTO]) > bench->slice_seconds / 4;
    const Cell *scout = is_costly ? cell_below(cells, cell) : NULL;
    for (int turn = STRATEGY_SHM; turn < STRATEGY_COUNT; turn++) {
        /* The node-aware strategies end the registry, and matter most if time runs out. */
        int strategy = bench->nodes > 1 ? STRATEGY_COUNT - 1 + STRATEGY_SHM - turn : turn;
        if (!is_candidate(bench, cell, strategy) || trial_find(cell, strategy, &plain))
            continue;
        const Trial *scouted = scout ? trial_find(scout, strategy, &plain) : NULL;
        if (!scout || (scouted && trial_seconds(scouted) < HOPELESS * best_seconds(scout)))
            return cell_add_trial(cell, strategy, plain);
        *waits |= scouted && !scouted->samples;
    }
    return NULL;
}

/* False if the variation could change nothing in this cell. */
static bool parameters_vary(Parameters *parameters, const Cell *cell, int variation) {
    int value = VARIATIONS[variation].value;
    switch (VARIATIONS[variation].parameter) {
    case PARAMETER_DEGREE:
        parameters->degree = value;
        return value / 2 + 1 < cell->comm_size;
    case PARAMETER_RADIX:
        parameters->radix[0] = value;
        return value / 2 < cell->comm_size;
    case PARAMETER_LANES:
        parameters->lanes = value;
        return true;
    default:
        parameters->segment = value;
        return cell_whole_bytes(cell) > GREATER((uint64_t)value / 8, 4096);
    }
}

static Trial *next_variation(Cell *cell) {
    const Trial *base = NULL;
    for (const Trial *trial = cell->trials; trial < cell->trials + cell->trial_count; trial++)
        if (STRATEGIES[trial->strategy].algorithm &&
            trial_seconds(trial) < (base ? trial_seconds(base) : PROMISING * best_seconds(cell)))
            base = trial;
    for (int variation = 0; base && variation < LENGTH(VARIATIONS); variation++) {
        Parameters parameters = base->parameters;
        if (strategy_takes(&STRATEGIES[base->strategy], VARIATIONS[variation].parameter) &&
            parameters_vary(&parameters, cell, variation) &&
            !trial_find(cell, base->strategy, &parameters))
            return cell_add_trial(cell, base->strategy, parameters);
    }
    return NULL;
}

static Trial *next_repeat(const Cell *cell) {
    Trial *next = NULL;
    for (Trial *trial = cell->trials; trial < cell->trials + cell->trial_count; trial++) {
        bool leads = trial_place(cell, trial) < LEADERS && trial->samples &&
                     !race_is_hopeless(trial_seconds(trial), trial->samples, best_seconds(cell));
        if ((leads || trial->strategy == STRATEGY_AUTO) &&
            trial->samples < (next ? next->samples : TRIAL_MAX_SAMPLES))
            next = trial;
    }
    return next;
}

static Trial *next_trial(const Bench *bench, const Cells *cells, Cell *cell) {
    if (!cell->trials[STRATEGY_NATIVE].samples)
        return &cell->trials[STRATEGY_NATIVE];
    Trial *trial = NULL;
    if (bench_has_time(bench, 0, EXPLORE_SHARE)) {
        bool waits = false;
        trial = next_raced(bench, cell);
        if (!trial)
            trial = next_strategy(bench, cells, cell, &waits);
        if (!trial && !waits)
            trial = next_variation(cell);
    }
    return trial ? trial : next_repeat(cell);
}

/* Among near equals, the choice of the cell below or else the first tried, which has the fewest
 * parameters: that keeps the file short. */
static void winner_choose(const Bench *bench, const Cells *cells, Cell *cell) {
    const Trial *best = cell_best_alternative(bench, cell);
    if (!best)
        return;
    double limit = fmin(NEAR_EQUAL * trial_seconds(best),
                        trial_seconds(&cell->trials[STRATEGY_AUTO]) / LEAST_GAIN);
    const Cell *below = cell_below(cells, cell);
    for (Trial *trial = cell->trials; trial < cell->trials + cell->trial_count; trial++) {
        bool continues = below && below->winner &&
                         trial_equals(trial, below->winner->strategy, &below->winner->parameters);
        if (trial_seconds(trial) < limit && trial_is_alternative(bench, cell, trial) &&
            (continues || !cell->winner))
            cell->winner = trial;
    }
}

bool search_run(Bench *bench, Cells *cells) {
    Probe *probes = allocate(cells->count, sizeof *probes);
    while (bench_has_time(bench, bench->empty_seconds, SEARCH_SHARE)) {
        int count = 0;
        for (Cell *cell = cells->list; cell < cells->list + cells->count; cell++) {
            probes[count] = (Probe){cell, next_trial(bench, cells, cell), POINT_MIDDLE, 0};
            count += probes[count].trial != NULL;
        }
        if (!count || !bench_measure(bench, "trying strategies", probes, count, bench_pace(bench),
                                     SEARCH_SHARE + OVERRUN_SHARE))
            break;
        for (int index = 0; index < count; index++)
            probe_record(&probes[index]);
    }
    bool is_unfinished = false;
    for (Cell *cell = cells->list; cell < cells->list + cells->count; cell++) {
        if (next_strategy(bench, cells, cell, &is_unfinished))
            is_unfinished = true;
        winner_choose(bench, cells, cell);
    }
    free(probes);
    return !is_unfinished;
}
