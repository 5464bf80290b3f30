#include "shim/route/budget.h"

#include "base/lock.h"
#include "base/memory.h"
#include "shim/job/library.h"

static const double AT_ONCE_SECONDS = 0.05, EARLY_SECONDS = 0.15;
static const double EARLY_SHARE = 0.1, LATE_SHARE = 0.015;

static Lock lock;
static double start, spent;

void budget_start(void) {
    start = PMPI_Wtime();
}

double budget_left(void) {
    double run = PMPI_Wtime() - start;
    double early = LESSER(AT_ONCE_SECONDS + EARLY_SHARE * run, EARLY_SECONDS);
    lock_take(&lock);
    double left = GREATER(early, LATE_SHARE * run) - spent;
    lock_give(&lock);
    return left;
}

void budget_spend(double seconds) {
    lock_take(&lock);
    spent = GREATER(spent + seconds, 0);
    lock_give(&lock);
}
