#include "tools/collshim/tune/stages.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { LEAST_ROUNDS = 3, WANTED_ROUNDS = 8, MOST_ROUNDS = 24, VETO_ROUNDS = 5 };

/* A size is covered only if it gains this much by itself. At the other pace, none may lose more. */
static const double POINT_GAIN = 1.02, VETO_BELOW = 0.97;

/* Auto's time over the winner's, in each round. */
typedef struct {
    double ratios[POINT_COUNT][MOST_ROUNDS];
} Evidence;

static bool round_run(Bench *bench, Cells *cells, Evidence *evidence, int round, Pace pace) {
    Probe *arms[2];
    int count = 0;
    for (int arm = 0; arm < 2; arm++) {
        arms[arm] = allocate((size_t)cells->count * POINT_COUNT, sizeof(Probe));
        count = 0;
        for (Cell *cell = cells->list; cell < cells->list + cells->count; cell++)
            for (int point = cell->first_point; cell->winner && point <= cell->last_point; point++)
                arms[arm][count++] =
                    (Probe){cell, arm ? cell->winner : &cell->trials[STRATEGY_AUTO], point, 0};
    }
    unsigned char coin = 0;
    getentropy(&coin, 1);
    bool complete = count > 0;
    for (int turn = 0; complete && turn < 2; turn++)
        complete =
            bench_measure(bench, "confirming gains", arms[(turn + coin) % 2], count, pace, 1);
    for (int index = 0; complete && index < count; index++)
        evidence[arms[0][index].cell - cells->list].ratios[arms[0][index].point][round] =
            arms[0][index].seconds / arms[1][index].seconds;
    free(arms[0]);
    free(arms[1]);
    return complete;
}

/* Returns how many rounds were complete. */
static int rounds_run(Bench *bench, Cells *cells, Evidence *evidence, int most, Pace pace,
                      double share) {
    int rounds = 0;
    while (rounds < most && bench_has_time(bench, 2 * bench->latest_seconds, share) &&
           round_run(bench, cells, evidence, rounds, pace))
        rounds++;
    return rounds;
}

static double cell_promise(const Cell *cell) {
    double share_saved = 1 - trial_seconds(cell->winner) / trial_seconds(cell->trials);
    return share_saved * (cell->worth > 0 ? cell->worth : 1) / cell->cost;
}

/* Gives up the least promising winners until the rest can have enough rounds. Returns how many
 * are left. */
static int winners_fit(const Bench *bench, Cells *cells) {
    for (;;) {
        Cell *weakest = NULL;
        double measuring = 0;
        int count = 0;
        for (Cell *cell = cells->list; cell < cells->list + cells->count; cell++) {
            if (!cell->winner)
                continue;
            count++;
            measuring += POINT_COUNT * cell->cost;
            if (!weakest || cell_promise(cell) < cell_promise(weakest))
                weakest = cell;
        }
        double needed = 2 * WANTED_ROUNDS * (bench->empty_seconds + measuring);
        if (count <= 1 || measuring < bench->empty_seconds / 2 ||
            bench_has_time(bench, needed, CONFIRM_SHARE))
            return count;
        weakest->winner = NULL;
    }
}

/* Narrows the cell to the points that reach `least`, which must be the middle and an end. */
static void cell_narrow(Cell *cell, const Evidence *evidence, int rounds, double least) {
    bool holds[POINT_COUNT] = {false};
    for (int point = cell->first_point; point <= cell->last_point; point++)
        holds[point] = statistics_median(evidence->ratios[point], rounds) >= least;
    cell->first_point = holds[POINT_LOW] ? POINT_LOW : POINT_MIDDLE;
    cell->last_point = holds[POINT_HIGH] ? POINT_HIGH : POINT_MIDDLE;
    int ends = holds[POINT_LOW] + holds[POINT_HIGH];
    if (!holds[POINT_MIDDLE] || ends < (cell_is_sized(cell) ? 1 : 2))
        cell->winner = NULL;
}

static void cell_judge(Cell *cell, const Evidence *evidence, int rounds, int rivals) {
    cell_narrow(cell, evidence, rounds, POINT_GAIN);
    double means[MOST_ROUNDS], points = cell->last_point - cell->first_point + 1;
    for (int round = 0; round < rounds; round++) {
        means[round] = 1;
        for (int point = cell->first_point; point <= cell->last_point; point++)
            means[round] *= pow(evidence->ratios[point][round], 1 / points);
    }
    cell->gain = statistics_compare(means, rounds, rivals);
    if (cell->gain.verdict != VERDICT_FASTER || cell->gain.speedup < LEAST_GAIN)
        cell->winner = NULL;
}

bool confirm_run(Bench *bench, Cells *cells) {
    for (int index = 0; index < cells->count; index++)
        cells->list[index].last_point = POINT_HIGH;
    int rivals = winners_fit(bench, cells);
    Evidence *evidence = allocate(cells->count, sizeof *evidence);
    Pace pace = bench_pace(bench);
    bench->latest_seconds = bench->empty_seconds;
    int rounds = rounds_run(bench, cells, evidence, MOST_ROUNDS, pace, CONFIRM_SHARE);
    for (int index = 0; index < cells->count; index++)
        if (cells->list[index].winner)
            cell_judge(&cells->list[index], &evidence[index], rounds, rivals);

    bench->latest_seconds = bench->empty_seconds;
    int checks = rounds_run(bench, cells, evidence, VETO_ROUNDS,
                            pace == PACE_ISOLATED ? PACE_BACK_TO_BACK : PACE_ISOLATED, 1);
    bool was_judged = !rivals || rounds >= LEAST_ROUNDS;
    for (int index = 0; index < cells->count; index++) {
        was_judged &= checks || !cells->list[index].winner;
        cell_narrow(&cells->list[index], &evidence[index], checks, VETO_BELOW);
    }
    free(evidence);
    return was_judged;
}
