/* Checks the COLLSHIM_ settings before a job starts, with the code that the library will use. */
#pragma once

#include "policies/settings.h"
#include "tools/collshim/support/job.h"

#define NOTHING_INTERCEPTED                                                                \
    "nothing was intercepted: the program must call MPI_Init, link MPI dynamically, have " \
    "a back end installed for its MPI library, and have rank 0 on a host that shares this folder"

/* Whether our environment, with `additions`, holds good settings. */
bool preflight_check(const Environment *additions, Problem *problem);

/* Refuses bad settings in our environment, and warns of unknown names. The caller frees the result.
 */
Settings preflight_read(void);

/* The same for commands that choose the strategies themselves. It first takes out of our
 * environment whatever would override their choice or distort their timings, and says so. */
void preflight_for_measuring(void);
