/* One collective at one size: its buffers, its arguments and its right answer.
 *
 * Buffers are arrays of doubles. A derived type covers every other one of them (and a struct's
 * int lies in the gap), so one fill and one check serve all types. */
#pragma once

#include "tools/bench/collectives.h"
#include "tools/bench/group.h"

#include <stddef.h>

typedef struct {
    const Options *options;
    const Group *group;
    const Collective *collective;
    Name name;
    int peers;            /* that a wide side has blocks for */
    size_t bytes;         /* of an average block */
    size_t element_slots; /* doubles from one element to the next */
    size_t input_slots, output_slots;
    char *input_memory, *output_memory;
    double *input_buffer, *output_buffer;
    double *input, *output; /* where the next call's data lie */
    int root;
    double stamp; /* what the input was last filled with */
    Call call;
} Cell;

Cell cell_create(const Options *options, const Group *group, const Collective *collective,
                 Form form, size_t bytes);
void cell_free(Cell *cell);

/* Moves the buffers within their pages, to other places for each batch. */
void cell_place(Cell *cell, int batch);

/* The untimed work around a call: move to the next root, rewrite the input; tidy up. */
void cell_prepare(Cell *cell);
void cell_finish(Cell *cell);

void cell_call(Cell *cell);

/* Makes one more call, on input that differs by rank and position. True if this rank's output is
 * right. */
bool cell_check(Cell *cell);
