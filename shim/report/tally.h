/* Counts and times this rank's calls, by kind and by call site. Nothing here sends a message. */
#pragma once

#include "base/memory.h"
#include "shim/call/operands.h"
#include "shim/comm/communicator.h"
#include "shim/job/job.h"
#include "shim/report/clocks.h"
#include "shim/report/outcome.h"
#include "shim/report/row.h"
#include "shim/report/sites.h"

/* Where the time of one call goes. Rows and sites last until the end. */
typedef struct {
    Row *row;    /* NULL if this rank has no part in it */
    Site *site;  /* may be NULL */
    bool counts; /* this rank counts it for the whole communicator */
    bool is_source;
    uint64_t id;               /* as in a Sample; 0 if the call cannot be matched */
    uint64_t start, end, cost; /* in ticks */
} Account;

/* 0 if no report is wanted. */
static inline uint64_t tally_begin(void) {
    return UNLIKELY(job.options.report) && job.running ? clocks_ticks() : 0;
}

/* The size that the report gives a call. Where none is common to all ranks, it is the mean of this
 * rank's blocks. */
size_t tally_bytes(const Operands *operands);

/* A blocking call has ended. `state` may be NULL. Of the call, only the collective, its form, its
 * root and its caller count. */
void tally_collective(Communicator *state, const Call *call, const Outcome *outcome,
                      uint64_t start);
void tally_event(Event event, MPI_Comm comm, Caller caller, uint64_t start);

/* Right after a communicator is made, since threads may go on to use several in any order. */
void tally_number(MPI_Comm made);

/* For calls that take several steps, each of which lasts from one count of ticks to another. The
 * first makes the request, and begins a call unless that is persistent. A last one may
 * have 0 for both counts. */
typedef enum { STEP_GOES_ON, STEP_BEGINS, STEP_ENDS } StepRole;

Account tally_open(Communicator *state, const Call *call, const Outcome *outcome, uint64_t start);
void tally_step(Account *account, uint64_t from, uint64_t to, StepRole role);

/* Copies, for the caller to free. Any thread may ask, but the rows' samples may be read only once
 * the calls have ended. */
Row *tally_rows(int *count);
Site *tally_sites(int *count);
