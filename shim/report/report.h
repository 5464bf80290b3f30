/* COLLSHIM_REPORT: gathers all ranks' tallies and writes them as a table or as JSON. */
#pragma once

#include "policies/settings.h"

/* On rank 0, at start: refuses a path that could not be written at the end, and makes it absolute,
 * as the program may change its directory. */
bool report_check_path(Options *options, Problem *problem);

void report_start(void);

/* Collective over the world. */
void report_finish(void);

/* Writes what this rank alone knows. */
void report_abort(void);
