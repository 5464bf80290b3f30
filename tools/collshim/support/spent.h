/* The time in some rows of a report, with the wait for late ranks set apart. */
#pragma once

#include "tools/collshim/support/report.h"

/* Starts zeroed. */
typedef struct {
    double seconds;
    double busy_seconds;   /* without waiting: the part that a faster collective could shorten */
    bool includes_waiting; /* a row did not tell its waiting, so all its time counts as busy */
} Spent;

void spent_add(Spent *spent, const ReportRow *row);
Spent spent_in_report(const Report *report);

/* Of several runs. The times are NAN if there are none. */
Spent spent_median(const Spent *runs, int count);

/* NAN if no waiting is known, and some may be included. */
double spent_wait_seconds(const Spent *spent);
