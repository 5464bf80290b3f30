/* This rank's counts and times, a row for each kind of call. */
#pragma once

#include "base/clock.h"
#include "base/memory.h"
#include "shim/call/operands.h"
#include "shim/comm/communicator.h"
#include "shim/job/job.h"
#include "shim/report/outcome.h"

/* What is counted but never rerouted. The numbers go on from the collectives'. */
typedef enum {
    EVENT_COMM_SPLIT = COLLECTIVE_COUNT,
    EVENT_COMM_SPLIT_TYPE,
    EVENT_COMM_DUP,
    EVENT_COMM_CREATE,
    EVENT_COMM_CREATE_GROUP,
    EVENT_CART_CREATE,
    EVENT_CART_SUB,
    EVENT_GRAPH_CREATE,
    EVENT_DIST_GRAPH_CREATE,
    EVENT_INTERCOMM_CREATE,
    EVENT_INTERCOMM_MERGE,
} Event;

/* No padding, so the bytes can be compared. */
typedef struct {
    uint8_t event, form, strategy;
    uint8_t bucket;           /* 0 for no bytes, or else b for up to 2^(b-1) */
    uint8_t passed, obstacle; /* the strategy that gave way, and to what: 0 for nothing, or an
                                 Obstacle plus 1 */
    uint8_t unused[2];
    int64_t ranks;
} RowKey;

typedef struct {
    RowKey key;
    uint64_t calls; /* those that this rank counts for its whole communicator */
    uint64_t seen;  /* all that it took part in */
    double time;
} Row;

/* The cheapest steady clock. Its unit is found by comparison with MPI_Wtime. */
static inline uint64_t tally_ticks(void) {
#if defined(COLLSHIM_SIMULATED)
    return (uint64_t)(PMPI_Wtime() * 1e9) + 1;
#else
    return clock_ticks();
#endif
}

/* 0 if no report is wanted. */
static inline uint64_t tally_begin(void) {
    return UNLIKELY(job.options.report) && job.running ? tally_ticks() : 0;
}

/* The size that the report gives a call. Where none is common to all ranks, it is the mean of this
 * rank's blocks. */
size_t tally_bytes(const Operands *operands);

/* `state` may be NULL. Of the call, only the collective, its form and its root count. */
void tally_collective(const Communicator *state, const Call *call, const Outcome *outcome,
                      uint64_t start);
void tally_event(Event event, MPI_Comm comm, uint64_t start);

/* Adds another rank's row to this rank's. */
void tally_merge(const Row *row);

/* Turns the rows' times from ticks into seconds. */
void tally_scale(double seconds_per_tick);

/* A sorted copy, for the caller to free. */
Row *tally_rows(int *count);

const char *row_name(const RowKey *key);
