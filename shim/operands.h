/* A call's arguments once checked, with those that do not count on this rank left out. */
#pragma once

#include "shim/call.h"
#include "shim/data/blocks.h"
#include "shim/data/fold.h"

typedef struct {
    Collective collective;
    int root;
    size_t bytes; /* what the rules see: the same on all ranks, so 0 for SIZELESS collectives */
    /* In place, `send` describes the input where it lies, in the receive buffer; a gather or
     * scatter then lacks the root's own side. A reduction has one block each way. */
    bool in_place;
    Blocks send, receive;
    Folder folder;
    const void *shares; /* the counts of MPI_Reduce_scatter */
    Layout *room;
} Operands;

typedef enum {
    OPERANDS_GOOD,
    OPERANDS_BAD,         /* or not for the shim; the library will say */
    OPERANDS_BAD_AT_ROOT, /* in an argument that the other ranks do not have */
} OperandsVerdict;

/* Local, and allocates nothing. `room` is for two layouts; without it, a call with a derived or
 * padded type counts as bad. */
OperandsVerdict operands_read(Operands *operands, const Call *call, int rank, int size,
                              Layout *room);

/* The sizes of a reduce-scatter's blocks as running totals, in `size` + 1 entries. */
void operands_offsets(const Operands *operands, int size, size_t *offsets);
