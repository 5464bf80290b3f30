/* Refuses a program that uses another MPI library than the one the shim was built for. */
#pragma once

/* Returns if the shim's MPI library is the only one loaded; otherwise names both and exits.
 * Call it before any MPI function: handles of one library crash another. */
void library_check(void);
