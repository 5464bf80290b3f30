// Ways to lay the same run of values out in memory, each with its MPI datatype. All have the same
// type signature, so the ranks of one call may each take another.
#pragma once

#include "tests/mpi/harness/harness.h"

typedef enum {
    LAYOUT_PLAIN,       // the predefined type
    LAYOUT_CONTIGUOUS,  // one element holds the whole block
    LAYOUT_VECTOR,      // the same, with a hole after each value
    LAYOUT_PERMUTED,    // a few values backwards: the size equals the extent
    LAYOUT_PADDED,      // a resized value
    LAYOUT_ABOVE,       // a positive lower bound
    LAYOUT_BELOW,       // a negative lower bound
    LAYOUT_INTERLEAVED, // the extent is smaller than the true extent
    LAYOUT_BOTTOM,      // absolute addresses; not for reductions, like those after it
    LAYOUT_PACKED,
    LAYOUT_COUNT
} LayoutKind;

// Distances are in values, from the address that MPI is given.
typedef struct {
    LayoutKind kind;
    int width; // bytes in a value: 1 or 4
    int group; // values in an element
    long first, step, extent;
    MPI_Datatype type;
} Layout;

// A layout for blocks that hold a multiple of `count` values.
Layout layout_describe(LayoutKind kind, int width, int count);
// Makes the type, and returns the address to pass to MPI for values laid out from `origin`.
void *layout_commit(Layout *layout, void *origin);
void layout_free(Layout *layout);

// How many elements of the type hold so many values.
int layout_elements(const Layout *layout, long values);

// The distance in bytes to a value.
static inline long layout_offset(const Layout *layout, long index) {
    long element = layout->group == 1 ? index : index / layout->group;
    long within = index - element * layout->group;
    return (layout->first + element * layout->extent + within * layout->step) * layout->width;
}
