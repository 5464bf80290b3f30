/* Carries the shim and its settings from a launcher to ranks on other nodes.
 *
 * Open MPI gives a remote rank only the OMPI_* part of the launcher's environment. A constructor,
 * which does nothing in any other program, asks the launcher to forward LD_PRELOAD, and copies
 * each COLLSHIM_NAME to OMPI_COLLSHIM_NAME. Hydra and srun forward everything by themselves,
 * except that srun needs asking in a batch job that restricts exports, and that Hydra hides each
 * node's own Slurm address. */
#pragma once

#include <stdbool.h>

/* Puts the carried settings back under their own names. One that is set on this rank wins.
 * Call it before reading any setting, and before the MPI library starts its threads. */
void launcher_restore_settings(void);

/* Whether COLLSHIM_STRATEGY is `off`. A launcher then passes on only that. */
bool launcher_is_off(void);
