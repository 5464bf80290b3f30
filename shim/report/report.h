/* COLLSHIM_REPORT: gathers all ranks' tallies and writes them as a table or as JSON. */
#pragma once

/* Collective over the world. */
void report_start(void);

/* Collective over the world. */
void report_finish(void);

/* Writes what this rank alone knows. */
void report_abort(void);
