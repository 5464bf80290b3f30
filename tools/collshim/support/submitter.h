/* Tells the commands that queue a job for later, such as sbatch, from those that run it. */
#pragma once

#include <stdbool.h>

/* Also sees one behind a wrapper, as in `env A=1 sbatch job.sh` or `sh -c 'bsub <job.sh'`. */
bool command_is_submitter(char *const *command);
