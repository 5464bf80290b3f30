/* After the run: matches the ranks' samples of each call, and so tells waiting from transfer.
 *
 *   rank 0   |---- waiting ----|-- transfer --|
 *   rank 1        |-- waiting -|- transfer -|
 *   rank 2, the last           |- transfer -|
 */
#pragma once

#include "profile/report.h"
#include "shim/report/row.h"

/* Over a row's matched samples. */
typedef struct {
    double transfer_seconds, samples;
} Evidence;

/* Collective over the world. Until arrivals_free, the functions below can be used. */
void arrivals_match(Row *rows, int count, double tick_seconds);
void arrivals_free(void);

/* For one of this rank's rows. */
Evidence arrivals_weigh(const Row *row, double tick_seconds);

/* Collective over the world, once all rows are weighed. */
void arrivals_add_up(void);

/* After that, on rank 0: among the calls of a row, or among all for NULL. */
Latecomer arrivals_latecomer(const RowKey *key);
