/* Turns the tallies into a report. */
#pragma once

#include "profile/report.h"

/* Collective over the world, after the run. Only rank 0's result is the job's. */
Report totals_of_job(void);

/* What this rank has seen so far. Any thread may ask. */
Report totals_of_rank(void);

void totals_free(Report *report);
