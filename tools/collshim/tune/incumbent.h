/* What auto itself runs in a cell. A trial that does the same is no alternative to it, however much
 * faster noise makes it look. */
#pragma once

#include "tools/collshim/tune/bench.h"

/* Sets `incumbent` in every cell. It takes at most one launch. */
void incumbents_find(Bench *bench, Cells *cells);

/* Whether the trial runs something other than auto does. */
bool trial_is_alternative(const Bench *bench, const Cell *cell, const Trial *trial);

/* The fastest such trial; NULL if none was measured. */
const Trial *cell_best_alternative(const Bench *bench, const Cell *cell);
