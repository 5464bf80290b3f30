/* Finds the files that came with this program, in a build folder or in an installed tree. */
#pragma once

#include "tools/collshim/support/job.h"

/* The absolute path of collshim-bench, for the caller to free. Exits if it is missing. */
char *install_find_bench(void);

/* Takes any libcollshim out of our own LD_PRELOAD, so that a job has it only when we say so. */
void install_drop_preload(void);

/* Has a job preload the library, after whatever else the user preloads. Exits if it is missing. */
void install_preload(Environment *environment);
