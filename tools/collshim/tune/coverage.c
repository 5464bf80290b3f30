#include "tools/collshim/tune/coverage.h"

#include "base/format.h"
#include "base/memory.h"
#include "base/table.h"
#include "tools/collshim/support/spent.h"

#include <math.h>
#include <stdlib.h>

/* A cell is trivial below either share: of the time in the chosen collectives, or of the run. */
static const double LEAST_COLLECTIVE_SHARE = 0.01, LEAST_RUN_SHARE = 0.001;
/* Trivial cells that add up to this many times that limit are trivial no more. */
static const double THIN_FACTOR = 20;

/* Fills in the row's cell. Returns why it cannot be tuned, or GAP_COUNT if it can. */
static Gap row_classify(const ReportRow *row, const Scope *scope, Cell *cell) {
    *cell = (Cell){.comm_size = row->comm_size};
    if (row->comm_size < 2 || !collective_find(row->collective, &cell->collective, &cell->form) ||
        !cell_set_bytes(cell, row->max_bytes))
        return GAP_NO_RULE;
    if (!collective_in(cell->collective, scope->calls.in[cell->form]))
        return GAP_NOT_CHOSEN;
    return row->comm_size > scope->ranks ? GAP_MORE_RANKS : GAP_COUNT;
}

/* A cell without trials for each row that can be tuned. */
static Cells rows_collect(Coverage *coverage, const Report *report, const Scope *scope) {
    Cells found = {allocate(report->row_count, sizeof(Cell)), 0};
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++) {
        Spent spent = {0};
        spent_add(&spent, row);
        Gap gap = row_classify(row, scope, &found.list[found.count]);
        if (gap == GAP_COUNT)
            found.list[found.count++].worth = spent.busy_seconds;
        else
            coverage->gap_seconds[gap] += spent.busy_seconds;
    }
    return found;
}

/* A cell has a row for each strategy that ran in it, and so several after a race. */
static void equal_cells_merge(Cells *cells) {
    qsort(cells->list, cells->count, sizeof(Cell), cell_order);
    int kept = 0;
    for (const Cell *cell = cells->list; cell < cells->list + cells->count; cell++) {
        if (!kept || cell_order(&cells->list[kept - 1], cell) != 0) {
            cells->list[kept++] = *cell;
            continue;
        }
        Cell *last = &cells->list[kept - 1];
        last->worth += cell->worth;
        last->bytes = (Interval){LESSER(last->bytes.low, cell->bytes.low),
                                 GREATER(last->bytes.high, cell->bytes.high)};
    }
    cells->count = kept;
}

/* Where the time is spread thinly, cells matter together although none does alone. Then only those
 * far below the mean are trivial. */
static double least_worth(const Coverage *coverage, const Cells *cells) {
    double chosen = coverage->collective_seconds - coverage->gap_seconds[GAP_WAITING] -
                    coverage->gap_seconds[GAP_NOT_CHOSEN];
    double least = fmax(LEAST_COLLECTIVE_SHARE * chosen, LEAST_RUN_SHARE * coverage->run_seconds);
    double small_seconds = 0;
    int small_count = 0;
    for (const Cell *cell = cells->list; cell < cells->list + cells->count; cell++) {
        small_seconds += cell->worth < least ? cell->worth : 0;
        small_count += cell->worth < least;
    }
    return small_seconds > THIN_FACTOR * least ? small_seconds / small_count / 2 : least;
}

static int most_worth_first(const void *left, const void *right) {
    const Cell *a = left, *b = right;
    if (a->worth == b->worth)
        return cell_order(a, b);
    return a->worth < b->worth ? 1 : -1;
}

static void cells_select(Coverage *coverage, Cells *found, int most_cells) {
    double least = least_worth(coverage, found);
    qsort(found->list, found->count, sizeof(Cell), most_worth_first);
    int kept = 0;
    for (const Cell *cell = found->list; cell < found->list + found->count; cell++) {
        if (cell->worth < least || cell->worth == 0)
            coverage->gap_seconds[GAP_TRIVIAL] += cell->worth;
        else if (kept == most_cells)
            coverage->gap_seconds[GAP_BUDGET] += cell->worth;
        else
            kept++;
    }
    qsort(found->list, kept, sizeof(Cell), cell_order);
    for (int index = 0; index < kept; index++)
        cells_add(&coverage->cells, found->list[index]);
}

Coverage coverage_create(const Report *report, const Scope *scope) {
    Spent spent = spent_in_report(report);
    Coverage coverage = {.run_seconds = fmax(report->seconds, spent.seconds),
                         .collective_seconds = spent.seconds,
                         .gap_seconds[GAP_WAITING] = spent.seconds - spent.busy_seconds,
                         .ranks = scope->ranks,
                         .includes_waiting = spent.includes_waiting,
                         .is_partial = report->is_partial};
    Cells found = rows_collect(&coverage, report, scope);
    equal_cells_merge(&found);
    cells_select(&coverage, &found, scope->most_cells);
    free(found.list);
    return coverage;
}

static void share_tabulate(Table *table, double share, const char *cause) {
    if (share > 0)
        table_add_row(table, share < 0.005 ? "<1%" : format_percent(share).text, cause);
}

static void gaps_print(FILE *out, const Coverage *coverage) {
    char *more_ranks = format_string("on communicators of more than %d ranks", coverage->ranks);
    const char *const causes[GAP_COUNT] = {
        [GAP_WAITING] = "waiting for late ranks",
        [GAP_NO_RULE] = "in communicator constructors, on one rank, or in calls of over 1G",
        [GAP_NOT_CHOSEN] = "in calls that --collectives leaves out",
        [GAP_MORE_RANKS] = more_ranks,
        [GAP_TRIVIAL] = "in ranges with too little time to matter",
        [GAP_BUDGET] = "in more ranges than can be measured"};
    Table table = {.alignment = "rl"};
    share_tabulate(&table, 1 - coverage->collective_seconds / coverage->run_seconds,
                   "outside collectives");
    for (Gap gap = 0; gap < GAP_COUNT; gap++)
        share_tabulate(&table, coverage->gap_seconds[gap] / coverage->run_seconds, causes[gap]);
    if (table.cell_count) {
        fputs("Of the run, that is:\n", out);
        table_flush(&table, out, "  ");
    }
    free(more_ranks);
}

void coverage_print(FILE *out, const Coverage *coverage) {
    double tuned = 0;
    for (int index = 0; index < coverage->cells.count; index++)
        tuned += coverage->cells.list[index].worth;
    fprintf(out, "Cannot tune %s of the run's %s, and %s of its %s in collectives.\n",
            format_percent(fdim(1, tuned / coverage->run_seconds)).text,
            format_seconds(coverage->run_seconds).text,
            format_percent(fdim(1, tuned / coverage->collective_seconds)).text,
            format_seconds(coverage->collective_seconds).text);
    gaps_print(out, coverage);
    if (coverage->includes_waiting)
        fputs("The rest includes waiting for late ranks, which this report does not tell apart.\n",
              out);
    if (coverage->is_partial)
        fputs("The report is partial: its job had not reached MPI_Finalize.\n", out);
    fputc('\n', out);
    fflush(out);
}
