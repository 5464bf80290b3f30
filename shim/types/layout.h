/* What the shim knows of a datatype, and the table of predefined ones. */
#pragma once

#include "shim/data/element.h"
#include "shim/data/typemap.h"
#include "shim/job/library.h"

#include <stdatomic.h>

enum { PREDEFINED_BITS = 9 };

typedef struct {
    MPI_Datatype type;
    Typemap map;
    bool predefined;
    bool committed;
    bool dying;         /* the library is destroying it, and has called a delete callback */
    Element element;    /* what it is made of, if that is all of one kind */
    unsigned operators; /* the predefined ones that MPI allows on it */
    atomic_int users;
} Layout;

extern __attribute__((visibility("hidden"))) const Layout *predefined_layouts[1 << PREDEFINED_BITS];

/* The table slot that holds the type, or else the empty one where it would go. */
static inline const Layout **layout_slot(MPI_Datatype type) {
    size_t slot = HANDLE_HASH(type, PREDEFINED_BITS);
    while (predefined_layouts[slot] && predefined_layouts[slot]->type != type)
        slot = (slot + 1) % (1 << PREDEFINED_BITS);
    return &predefined_layouts[slot];
}

/* NULL unless it is a predefined type whose elements lie together. It needs no release. */
static inline const Layout *layout_plain(MPI_Datatype type) {
    const Layout *layout = *layout_slot(type);
    return layout && layout->map.dense ? layout : NULL;
}

/* Fills the table, in MPI_Init. */
void predefined_start(void);
