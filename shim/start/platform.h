/* What differs between a real machine (platform_real.c) and SimGrid (platform_simulated.c). */
#pragma once

#include "topo/survey.h"

/* Before the library's MPI_Init. */
void platform_prepare(void);

/* Makes job.comm, and fills in this rank's facts. Collective. */
void platform_join(RankFacts *facts);

/* Sets up what depends on the settings. Collective. `stop` is to be called inside MPI_Finalize,
 * after the program's last collective. */
void platform_start(void (*stop)(void));

/* Before the library's MPI_Finalize. */
void platform_finalize(void);

void platform_stop(void);
