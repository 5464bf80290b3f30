// One buffer argument of a collective, beside the image that it must equal afterwards. The image
// covers holes, gaps and margins too, so one comparison finds wrong values and stray writes.
#pragma once

#include "tests/mpi/harness/layout.h"

enum { MOST_RANKS = 64 };

// Which values each block holds, counted from the start of the buffer.
typedef struct {
    int count;
    long lengths[MOST_RANKS], starts[MOST_RANKS];
} Blocks;

// The same, as MPI wants it. The arrays are for the v-forms.
typedef struct {
    void *address;
    int count;
    MPI_Datatype type;
    const int *counts, *displacements;
    const int *places; // in bytes
    const MPI_Datatype *types;
} Argument;

typedef struct {
    Layout layout;
    Blocks blocks;
    bool guarded;
    size_t bytes;
    long origin; // the layout's zero, within memory and image
    unsigned char *memory, *image;
    Argument argument;
    int counts[MOST_RANKS], displacements[MOST_RANKS], places[MOST_RANKS];
    MPI_Datatype types[MOST_RANKS];
} Buffer;

// A guarded buffer ends at a forbidden page, where others have a margin.
void buffer_create(Buffer *buffer, Layout layout, const Blocks *blocks, bool guarded);
void buffer_free(Buffer *buffer);

// Writes values to the image only, or to the memory too.
void buffer_expect(Buffer *buffer, long start, long length, const uint32_t *values);
void buffer_fill(Buffer *buffer, long start, long length, const uint32_t *values);
// Accepts whatever these values now hold.
void buffer_ignore(Buffer *buffer, long start, long length);
// The first byte that differs from the image, or -1.
long buffer_compare(const Buffer *buffer);

uint32_t value_load(const void *address, int width);
void value_store(void *address, int width, uint32_t value);
