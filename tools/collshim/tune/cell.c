#include "tools/collshim/tune/cell.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ELEMENT_BYTES = 8, /* the benchmark sends doubles */
    FIRST_CELL_BYTES = 64,
    LAST_CELL_BYTES = 16 << 20,
    WORLD_MOST_WHOLE_BYTES = 32 << 20,
    REPORT_MOST_WHOLE_BYTES = 1 << 30
};

/* What stands for the sizes of a collective whose rule cannot depend on them, if none are known. */
static const Interval TYPICAL_BYTES = {256, 64 << 10};

Trial *cell_add_trial(Cell *cell, int strategy, Parameters parameters) {
    cell->trials = array_grow(cell->trials, cell->trial_count, sizeof(Trial));
    cell->trials[cell->trial_count] = (Trial){.strategy = strategy, .parameters = parameters};
    return &cell->trials[cell->trial_count++];
}

void cells_add(Cells *cells, Cell cell) {
    cell_add_trial(&cell, STRATEGY_AUTO, (Parameters){0});
    cell_add_trial(&cell, STRATEGY_NATIVE, (Parameters){0});
    cells->list = array_grow(cells->list, cells->count, sizeof cell);
    cells->list[cells->count++] = cell;
}

bool cell_is_sized(const Cell *cell) {
    return !collective_in(cell->collective, SIZELESS | ONLY(BARRIER));
}

uint64_t cell_point_bytes(const Cell *cell, int point) {
    double low = GREATER((double)cell->bytes.low, ELEMENT_BYTES), high = (double)cell->bytes.high;
    /* The middle may end up in a rule, so it is rounded to a size such as 192 or 12K. */
    double middle = sqrt(low * high), unit = exp2(floor(log2(middle)) - 1);
    middle = fmin(high, unit * round(middle / unit));
    double bytes = (double[POINT_COUNT]){low, middle, high}[point];
    return cell->collective == BARRIER ? 0 : ELEMENT_BYTES * (uint64_t)ceil(bytes / ELEMENT_BYTES);
}

static uint64_t blocks_of(const Cell *cell) {
    return collective_in(cell->collective, TREE_COLLECTIVES | SCANS) ? 1 : cell->comm_size;
}

uint64_t cell_whole_bytes(const Cell *cell) {
    return cell_point_bytes(cell, POINT_MIDDLE) * blocks_of(cell);
}

Cells cells_for_world(Calls calls, int ranks) {
    Cells cells = {0};
    for (int call = 0; call < FORM_COUNT * COLLECTIVE_COUNT; call++) {
        Cell cell = {call / FORM_COUNT, call % FORM_COUNT, ranks, .bytes = TYPICAL_BYTES};
        if (!collective_in(cell.collective, calls.in[cell.form]))
            continue;
        if (!cell_is_sized(&cell)) {
            cells_add(&cells, cell);
            continue;
        }
        uint64_t most = LESSER(LAST_CELL_BYTES, WORLD_MOST_WHOLE_BYTES / blocks_of(&cell));
        for (cell.bytes = (Interval){0, FIRST_CELL_BYTES}; cell.bytes.high <= most;
             cell.bytes = (Interval){cell.bytes.high + 1, 8 * cell.bytes.high})
            cells_add(&cells, cell);
    }
    return cells;
}

static int series_order(const Cell *a, const Cell *b) {
    int order =
        ((int)a->collective - (int)b->collective) * FORM_COUNT + (int)a->form - (int)b->form;
    return order ? order : a->comm_size - b->comm_size;
}

int cell_order(const void *left, const void *right) {
    const Cell *a = left, *b = right;
    if (series_order(a, b) || !cell_is_sized(a))
        return series_order(a, b);
    return (a->bytes.high > b->bytes.high) - (a->bytes.high < b->bytes.high);
}

bool cell_set_bytes(Cell *cell, uint64_t max_bytes) {
    cell->bytes = (Interval){max_bytes > ELEMENT_BYTES ? max_bytes / 2 + 1 : 0,
                             GREATER(max_bytes, ELEMENT_BYTES)};
    if (!cell_is_sized(cell) && !max_bytes)
        cell->bytes = TYPICAL_BYTES;
    return max_bytes <= REPORT_MOST_WHOLE_BYTES / blocks_of(cell);
}

int cells_remove(Cells *cells, bool (*is_unwanted)(const Cell *cell, const void *data),
                 const void *data) {
    int before = cells->count;
    cells->count = 0;
    for (int index = 0; index < before; index++) {
        if (is_unwanted(&cells->list[index], data))
            free(cells->list[index].trials);
        else
            cells->list[cells->count++] = cells->list[index];
    }
    return before - cells->count;
}

void cells_free(Cells *cells) {
    for (int index = 0; index < cells->count; index++)
        free(cells->list[index].trials);
    free(cells->list);
}

const Cell *cell_below(const Cells *cells, const Cell *cell) {
    return cell > cells->list && !series_order(cell - 1, cell) ? cell - 1 : NULL;
}

double trial_seconds(const Trial *trial) {
    return trial->samples ? statistics_median(trial->seconds, trial->samples) : INFINITY;
}

bool trial_equals(const Trial *trial, int strategy, const Parameters *parameters) {
    return trial->strategy == strategy &&
           !memcmp(&trial->parameters, parameters, sizeof *parameters);
}
