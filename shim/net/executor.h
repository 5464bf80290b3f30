/* Runs any plan: it takes a message's segments through their lanes, several at a time. */
#pragma once

#include "policies/segments.h"
#include "shim/communicator.h"
#include "shim/data/blocks.h"
#include "shim/data/fold.h"

/* Memory that grows when it must; its content does not last. Starts zeroed. */
typedef struct {
    char *memory;
    size_t capacity;
} Scratch;

char *scratch_reserve(Scratch *scratch, size_t bytes);

typedef struct {
    size_t index;
    const Lane *lane;
    /* Set on entry. Without offsets, the plan's blocks divide the elements evenly. */
    char *data;
    size_t elements;
    const size_t *offsets; /* of each block, and of the end */
    Scratch room;          /* for the hooks, if the data cannot stay in the program's buffer */
    int own;               /* for the hooks too: this rank's block */
    bool done;
} Segment;

typedef struct Flow Flow;
struct Flow {
    const Communicator *state;
    const Plan *plan;
    Pipeline pipeline;
    size_t element_bytes;
    bool signals; /* messages are sent though they are empty */
    const Folder *folder;
    const Blocks *send, *receive; /* for a direct plan */
    /* Around each segment's steps. All ranks call them in one and the same order, so they may be
     * collectives over shared memory. */
    void (*enter)(Flow *flow, Segment *segment);
    void (*leave)(Flow *flow, Segment *segment);
    int error; /* the first; the plan still runs to its end, so that no peer hangs */
};

void executor_run(Flow *flow);
