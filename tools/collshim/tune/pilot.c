#include "tools/collshim/tune/stages.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    LAUNCHES = 70, /* that all the stages together would like */
    LEAST_CAPACITY = 16,
    MOST_CAPACITY = 512,
    LEAST_CALLS = 6 /* that the benchmark makes to measure a slow cell */
};
static const double MOST_SLICE_SECONDS = 0.04;
static const double SLICE_OVERHEAD = 1.6; /* the benchmark first sizes its batches */

/* Seconds of measuring in one launch. Where launching is slow, fewer and fuller launches do more.
 */
static double allowance_of(const Bench *bench) {
    return fmax(bench->budget_seconds / LAUNCHES - bench->empty_seconds, bench->empty_seconds);
}

int pilot_capacity(const Bench *bench) {
    double cells = allowance_of(bench) / (SLICE_OVERHEAD * bench->slice_seconds);
    return (int)fmin(fmax(cells, LEAST_CAPACITY), MOST_CAPACITY);
}

/* Sizes are measured from the small end, each only once a smaller one shows that it is affordable
 * even if time grows in proportion. */
static bool is_safe_to_measure(const Bench *bench, const Cells *cells, const Cell *cell) {
    const Cell *below = cell_below(cells, cell);
    if (!below)
        return true;
    while (below && !below->trials[STRATEGY_AUTO].samples)
        below = cell_below(cells, below);
    if (!below)
        return false;
    double growth = (double)cell_whole_bytes(cell) / (double)cell_whole_bytes(below);
    /* An application's few sizes may lie far apart, with nothing between to refine the guess. */
    if (cell->worth > 0 && below == cell - 1)
        growth = fmin(growth, 8);
    return LEAST_CALLS * growth * trial_seconds(&below->trials[STRATEGY_AUTO]) <
           allowance_of(bench) / 2;
}

/* What the calls do not explain of a launch's time went into making and checking buffers. */
static void costs_estimate(const Bench *bench, const Probe *probes, int count) {
    double unexplained = bench->latest_seconds - bench->empty_seconds, bytes = 1;
    for (const Probe *probe = probes; probe < probes + count; probe++) {
        probe->cell->cost = LEAST_CALLS * probe->seconds;
        unexplained -= probe->cell->cost + SLICE_OVERHEAD * bench->slice_seconds;
        bytes += (double)cell_whole_bytes(probe->cell);
    }
    for (const Probe *probe = probes; probe < probes + count; probe++)
        probe->cell->cost += fmax(0, unexplained) * (double)cell_whole_bytes(probe->cell) / bytes;
}

static bool pilot_launch(Bench *bench, Cells *cells, Probe *probes) {
    int count = 0;
    for (Cell *cell = cells->list; cell < cells->list + cells->count; cell++)
        if (!cell->trials[STRATEGY_AUTO].samples && is_safe_to_measure(bench, cells, cell))
            probes[count++] = (Probe){cell, &cell->trials[STRATEGY_AUTO], POINT_MIDDLE, 0};
    if (!count ||
        !bench_measure(bench, "sizing up", probes, count, bench_pace(bench), SEARCH_SHARE))
        return false;
    for (const Probe *probe = probes; probe < probes + count; probe++)
        probe_record(probe);
    costs_estimate(bench, probes, count);
    return true;
}

static int most_wanted_first(const void *left, const void *right) {
    const Cell *a = *(Cell *const *)left, *b = *(Cell *const *)right;
    if (a->worth != b->worth)
        return a->worth < b->worth ? 1 : -1;
    return (a->cost > b->cost) - (a->cost < b->cost);
}

static bool is_unaffordable(const Cell *cell, const void *unused) {
    (void)unused;
    return isinf(cell->cost);
}

/* Keeps what fits in a launch, and spreads what is left of it over the cells as longer slices. */
static int cells_fit(Bench *bench, Cells *cells) {
    Cell **order = allocate(cells->count, sizeof *order);
    for (int index = 0; index < cells->count; index++) {
        order[index] = &cells->list[index];
        if (!order[index]->trials[STRATEGY_AUTO].samples)
            order[index]->cost = INFINITY;
    }
    qsort(order, cells->count, sizeof *order, most_wanted_first);
    double left = allowance_of(bench), slice = SLICE_OVERHEAD * bench->slice_seconds;
    for (int index = 0, kept = 0; index < cells->count; index++) {
        if (kept && order[index]->cost + slice > left)
            order[index]->cost = INFINITY;
        if (isfinite(order[index]->cost)) {
            left -= order[index]->cost + slice;
            kept++;
        }
    }
    free(order);
    int removed = cells_remove(cells, is_unaffordable, NULL);
    bench->slice_seconds = fmin(
        MOST_SLICE_SECONDS, bench->slice_seconds + fmax(0, left) / SLICE_OVERHEAD / cells->count);
    for (int index = 0; index < cells->count; index++)
        cells->list[index].cost += SLICE_OVERHEAD * bench->slice_seconds;
    return removed;
}

int pilot_run(Bench *bench, Cells *cells) {
    Probe *probes = allocate(cells->count, sizeof *probes);
    while (pilot_launch(bench, cells, probes) && bench_has_time(bench, 0, PILOT_SHARE))
        ;
    free(probes);
    return cells_fit(bench, cells);
}
