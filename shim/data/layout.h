/* Where a datatype's bytes lie. Predefined types are in a table. A thread remembers a few derived
 * ones until any type is freed; an attribute would cost more than decoding a type that is used
 * once. */
#pragma once

#include "shim/data/element.h"
#include "shim/library.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LAYOUT_MAX_RUNS = 16, PREDEFINED_BITS = 9 };

/* `repeat` pieces of `bytes` each, which start `stride` apart. */
typedef struct {
    MPI_Aint offset, stride;
    size_t bytes, repeat;
} Run;

typedef struct {
    MPI_Datatype type;
    size_t size;
    MPI_Aint extent;
    bool predefined;
    bool opaque;         /* too intricate for runs: only the library can pack it */
    bool solid;          /* one element is one piece, which starts at run[0].offset */
    bool dense;          /* so are any number of elements */
    Element element;     /* what it is made of, if that is all of one kind */
    unsigned operations; /* the predefined ones that MPI allows on it */
    int runs;
    Run run[LAYOUT_MAX_RUNS]; /* in the order in which they are sent */
} Layout;

extern __attribute__((visibility("hidden"))) const Layout *predefined_layouts[1 << PREDEFINED_BITS];

/* The table slot that holds the type, or else the empty one where it would go. */
static inline const Layout **layout_slot(MPI_Datatype type) {
    size_t slot = HANDLE_HASH(type, PREDEFINED_BITS);
    while (predefined_layouts[slot] && predefined_layouts[slot]->type != type)
        slot = (slot + 1) % (1 << PREDEFINED_BITS);
    return &predefined_layouts[slot];
}

const Layout *layout_decode(MPI_Datatype type, Layout *room);

/* NULL if the type is not valid for communication. Without `room`, only predefined types whose
 * elements lie together are found. */
static inline const Layout *layout_find(MPI_Datatype type, Layout *room) {
    const Layout *layout = *layout_slot(type);
    if (!room)
        return layout && layout->dense ? layout : NULL;
    return layout ? layout : layout_decode(type, room);
}

/* Fills the table, in MPI_Init. */
void layouts_start(void);

/* The library's MPI_Type_free, for a type that the program may have used in a collective. */
int layout_free_type(MPI_Datatype *type);
