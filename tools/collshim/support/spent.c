#include "tools/collshim/support/spent.h"

#include "base/memory.h"
#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

void spent_add(Spent *spent, const ReportRow *row) {
    spent->seconds += row->seconds;
    spent->busy_seconds += row_transfer_seconds(row);
    spent->includes_waiting |= isnan(row->wait_seconds);
}

Spent spent_in_report(const Report *report) {
    Spent spent = {0};
    for (int index = 0; index < report->row_count; index++)
        spent_add(&spent, &report->rows[index]);
    return spent;
}

Spent spent_median(const Spent *runs, int count) {
    Spent median = {0};
    double *seconds = allocate(count, sizeof *seconds), *busy = allocate(count, sizeof *busy);
    for (int run = 0; run < count; run++) {
        seconds[run] = runs[run].seconds;
        busy[run] = runs[run].busy_seconds;
        median.includes_waiting |= runs[run].includes_waiting;
    }
    median.seconds = statistics_median(seconds, count);
    median.busy_seconds = statistics_median(busy, count);
    free(busy);
    free(seconds);
    return median;
}

double spent_wait_seconds(const Spent *spent) {
    double waiting = spent->seconds - spent->busy_seconds;
    return waiting == 0 && spent->includes_waiting ? NAN : waiting;
}
