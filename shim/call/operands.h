/* A call's arguments once checked, with those that do not count on this rank left out. */
#pragma once

#include "shim/call/call.h"
#include "shim/call/neighborhood.h"
#include "shim/data/blocks.h"
#include "shim/types/op.h"

typedef struct {
    Collective collective;
    int root;
    size_t bytes; /* what the rules see: the same on all ranks, so 0 for SIZELESS collectives */
    /* In place, `send` describes the input where it lies, in the receive buffer; a gather or
     * scatter then lacks the root's own side. A reduction has one block each way. */
    bool in_place;
    /* A gather's own block lies somewhere in the receive buffer, so it must move first. */
    bool overlaps;
    bool holds_op;
    bool is_notice;  /* see detour.h */
    unsigned doubts; /* see leniency.h */
    Blocks send, receive;
    const Layout *layouts[2];
    Op op;
    const void *shares;               /* the counts of MPI_Reduce_scatter */
    const Neighborhood *neighborhood; /* of a call among neighbours, or NULL */
    /* What the operands own: a w-form's blocks and layouts, or copies of a v-form's arrays. */
    void *memory;
    const Layout **block_layouts;
    int block_layout_count;
} Operands;

/* Local. False if the call is not valid, or not for the shim; the library will say. Either way the
 * operands must be released, and must not move until then. */
bool operands_read(Operands *operands, const Call *call, int rank, int size,
                   const Neighborhood *neighborhood);
void operands_release(Operands *operands);

/* Makes them independent of the call's arrays and handles, for a call that outlasts its entry
 * point.
 */
void operands_detach(Operands *operands, int size);

/* Whether no rank has anything to move. */
static inline bool operands_are_empty(const Operands *operands) {
    return !operands->bytes && !collective_has(operands->collective, LOCAL_SIZES | NO_DATA);
}

/* Before and after the data moves, the rank's own block goes where the algorithms want it, and
 * where the program does. The first returns whether it fitted. */
bool operands_prepare(Operands *operands, int rank);
void operands_finish(const Operands *operands);

/* The sizes of a reduce-scatter's blocks as running totals, in `size` + 1 entries. */
void operands_offsets(const Operands *operands, int size, size_t *offsets);
