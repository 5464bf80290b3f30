/* Works out a derived type's map from how it was made. */
#pragma once

#include "shim/types/layout.h"

/* Fills in all that follows from `type`. */
void layout_decode(Layout *layout);
