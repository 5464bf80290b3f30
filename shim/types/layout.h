/* What the shim knows of a datatype. Predefined types are in a table. A derived one is decoded, and
 * if it keeps coming back, the result is kept in an attribute of the type. */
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

/* NULL for a null handle. The layout stays valid until it is released, whatever becomes of the
 * type. */
const Layout *layout_acquire(MPI_Datatype type);
void layout_release(const Layout *layout);

/* In MPI_Init. */
void predefined_start(void);
void layouts_start(void);
void layouts_stop(void);
