/* Runs the steps of any plan that is not direct: it takes a message's segments through their lanes,
 * several at a time. Segments come and go in batches, which its owner fills and empties in order.
 */
#pragma once

#include "policies/segments.h"
#include "shim/data/reducer.h"
#include "shim/engine/wire.h"

/* Memory that grows when it must; its content does not last. Starts zeroed. */
typedef struct {
    char *memory;
    size_t capacity;
} Scratch;

char *scratch_reserve(Scratch *scratch, size_t bytes);

/* Consecutive segments, whose data lies together. */
typedef struct {
    size_t first, unfinished; /* segments */
    /* Set by the owner. With `offsets` there is one segment, and they say where each of its blocks
     * starts and where the last ends. Otherwise the blocks divide each segment evenly. */
    char *data;
    Cut cut; /* into the segments */
    const size_t *offsets;
    Scratch room; /* for the owner, if the data cannot stay in the program's buffer */
} Batch;

typedef struct Slot Slot;

typedef struct {
    /* Set these first, and zero the rest. */
    const Plan *plan;
    Pipeline pipeline;
    size_t batch_segments;
    Reducer *reducer;
    bool signals;      /* messages are sent though they are empty */
    bool may_be_short; /* the message may end before its buffer does, and its batch then shrinks */

    size_t batch_count;
    size_t entered, left, lag; /* batches from `left` to `entered` are in it, at most `lag` */
    Batch *batches;
    Slot *slots;
    int width, open; /* requests for each slot, and open ones in all */
    Wire wire;
    int error; /* the first; the plan still runs to its end, so that no peer hangs */
    bool was_short;
} Executor;

void executor_start(Executor *executor, const Communicator *state, uint64_t shape);
void executor_free(Executor *executor);

/* The batch to fill next, or NULL if there is no room or none is left. Count it in `entered` once
 * it is ready. */
Batch *executor_next_in(Executor *executor);

/* The oldest batch if it has finished, or NULL. Count it in `left` once it is emptied. */
Batch *executor_next_out(Executor *executor);

/* Starts the segments that can start, or else takes one message that has ended. Returns whether
 * anything moved. */
bool executor_start_segments(Executor *executor);
bool executor_poll(Executor *executor);
