/* How a message is cut up. All of it follows from what every rank of the call knows. */
#pragma once

#include "policies/strategy.h"

#include <stddef.h>

enum { WINDOW_MAX = 128 };

/* Fills in the parameters that shape the plan and depend on the size. `bytes` is the whole message:
 * all ranks' blocks in an allgather or reduce-scatter. */
Parameters parameters_for_size(const Parameters *given, size_t bytes);

/* Equal parts of whole elements, of which the last may be shorter. */
typedef struct {
    size_t bytes;  /* of the whole */
    size_t length; /* of a part */
} Cut;

static inline Cut cut_into(size_t bytes, size_t element_bytes, size_t parts) {
    return (Cut){bytes, (bytes / element_bytes + parts - 1) / parts * element_bytes};
}

/* At least 1. */
static inline size_t cut_count(Cut cut) {
    return cut.bytes <= cut.length ? 1 : (cut.bytes + cut.length - 1) / cut.length;
}

/* Where a part starts; past the last part, the end. */
static inline size_t cut_offset(Cut cut, size_t part) {
    return part * cut.length < cut.bytes ? part * cut.length : cut.bytes;
}

static inline size_t cut_bytes(Cut cut, size_t part) {
    return cut_offset(cut, part + 1) - cut_offset(cut, part);
}

/* What a plan is to move. */
typedef struct {
    size_t bytes;         /* the whole message */
    size_t longest_share; /* the same, unless each rank has a share of it that is cut by itself */
    size_t element_bytes;
    int largest_node; /* in ranks */
} Load;

typedef struct {
    size_t segments;
    int window; /* segments in flight at once */
    Cut cut;    /* of the longest share */
} Pipeline;

Pipeline pipeline_choose(const Task *task, const Plan *plan, const Load *load);
