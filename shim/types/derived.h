/* The layout of any type. A derived one is decoded, and if it keeps coming back, the result is kept
 * in an attribute of the type. */
#pragma once

#include "shim/types/layout.h"

/* NULL for a null handle. The layout stays valid until it is released, whatever becomes of the
 * type. */
const Layout *layout_acquire(MPI_Datatype type);
void layout_release(const Layout *layout);

void layouts_start(void);
void layouts_stop(void);
