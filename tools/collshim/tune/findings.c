#include "tools/collshim/tune/findings.h"

#include "base/table.h"
#include "tools/collshim/tune/incumbent.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

/* The sizes at which the winner was confirmed. */
static Interval cell_won_bytes(const Cell *cell) {
    uint64_t middle = cell_point_bytes(cell, POINT_MIDDLE);
    return (Interval){cell->first_point == POINT_LOW ? cell->bytes.low : middle,
                      cell->last_point == POINT_HIGH ? cell->bytes.high : middle};
}

/* One rule can cover both. */
static bool continues(const Cells *cells, const Cell *next) {
    const Cell *cell = next < cells->list + cells->count ? cell_below(cells, next) : NULL;
    return cell && next->winner &&
           trial_equals(next->winner, cell->winner->strategy, &cell->winner->parameters) &&
           cell_won_bytes(cell).high + 1 == cell_won_bytes(next).low;
}

static Label sizes_label(const Cell *cell, Interval bytes) {
    Label label = {"any"};
    if (cell_is_sized(cell))
        snprintf(label.text, sizeof label.text, "%.20s to %.20s",
                 format_bytes(bytes.low & ~(uint64_t)1).text, format_bytes(bytes.high).text);
    return label;
}

static void gain_print(FILE *out, const Cell *cell) {
    fputs("# ", out);
    if (cell_is_sized(cell))
        fprintf(out, "%s bytes: ", sizes_label(cell, cell_won_bytes(cell)).text);
    fprintf(out, "%s as fast as auto (%.2f to %.2f)", format_ratio(cell->gain.speedup).text,
            cell->gain.low, cell->gain.high);
    if (cell->winner->strategy != STRATEGY_NATIVE)
        fprintf(out, ", about %.1fx native",
                trial_seconds(&cell->trials[STRATEGY_NATIVE]) / trial_seconds(cell->winner));
    fputc('\n', out);
}

static void heading_print(FILE *out, const Bench *bench) {
    char date[16], *launcher = format_command(bench->launcher);
    time_t now = time(NULL);
    strftime(date, sizeof date, "%F", localtime(&now));
    fprintf(out,
            "# Tuned by collshim %s on %s for %d ranks on %d node%s, under: %s\n"
            "# Use it through COLLSHIM_RULES. Calls that match no rule here are left to auto.\n",
            COLLSHIM_VERSION, date, bench->ranks, bench->nodes, bench->nodes == 1 ? "" : "s",
            launcher);
    free(launcher);
}

void findings_print_rules(FILE *out, const void *data) {
    const Findings *findings = data;
    const Cells *cells = findings->cells;
    heading_print(out, findings->bench);
    int written = 0;
    for (const Cell *cell = cells->list; cell < cells->list + cells->count; cell++) {
        if (!cell->winner)
            continue;
        Interval bytes = cell_won_bytes(cell);
        fputc('\n', out);
        gain_print(out, cell);
        while (continues(cells, cell + 1))
            gain_print(out, ++cell);
        bytes.high = cell_won_bytes(cell).high;
        Rule rule = bench_rule(findings->bench, cell, cell->winner, bytes);
        rule_print(&rule, out);
        written++;
    }
    if (!written)
        fputs("\n# Nothing was shown to be faster than auto.\n", out);
}

/* With its parameters, which may be all that sets it apart from auto. The caller frees it. */
static char *trial_describe(const Trial *trial) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (trial)
        strategy_print(trial->strategy, &trial->parameters, out);
    else
        fputc('-', out);
    fclose(out);
    return text;
}

static void cell_tabulate(Table *table, const Bench *bench, const Cell *cell) {
    const Trial *rival = cell->winner ? cell->winner : cell_best_alternative(bench, cell);
    int tried = 0;
    for (int index = STRATEGY_NATIVE; index < cell->trial_count; index++)
        tried += cell->trials[index].samples > 0;
    char *rival_name = trial_describe(rival);
    table_add_row(table, collective_name_in(cell->collective, cell->form),
                  format_count(cell->comm_size).text, sizes_label(cell, cell->bytes).text,
                  format_seconds(trial_seconds(&cell->trials[STRATEGY_NATIVE])).text,
                  format_seconds(trial_seconds(&cell->trials[STRATEGY_AUTO])).text,
                  format_count(tried).text, rival_name,
                  format_seconds(rival ? trial_seconds(rival) : NAN).text,
                  cell->winner ? format_ratio(cell->gain.speedup).text : "-");
    free(rival_name);
}

void findings_print_table(FILE *out, const void *data) {
    const Findings *findings = data;
    const Cells *cells = findings->cells;
    Table table = {.alignment = "lrlrrrlrr"};
    table_add_row(&table, "collective", "ranks", "bytes", "native", "auto", "tried", "best", "",
                  "confirmed");
    int wins = 0;
    double logs = 0;
    for (const Cell *cell = cells->list; cell < cells->list + cells->count; cell++) {
        cell_tabulate(&table, findings->bench, cell);
        wins += cell->winner != NULL;
        logs += cell->winner ? log(cell->gain.speedup) : 0;
    }
    table_flush(&table, out, "");
    fprintf(out, "\nA rule beats auto in %d of %d ranges", wins, cells->count);
    if (wins)
        fprintf(out, ", by %s there as a geometric mean", format_ratio(exp(logs / wins)).text);
    fputs(".\n", out);
}
