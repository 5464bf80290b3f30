/* What the races found: for the report, and as rules for COLLSHIM_LEARN. Of the races with one key,
 * the latest that ended counts. */
#pragma once

#include "profile/report.h"
#include "shim/comm/history.h"

/* On the communicator's rank 0, whenever a race has gone on. */
void findings_note(const Finding *finding);

/* Collective over the world: gathers them on rank 0, which writes the rules. */
void findings_finish(void);

void findings_print_json(FILE *out);

/* For the caller to free. */
ReportRace *findings_list_races(int *count);
