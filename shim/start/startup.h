/* Sets the job up and takes it down. Both are collective over the world. */
#pragma once

/* Right after the library's MPI_Init. Bad settings end the job. */
void startup_run(void);

/* From then on every call is native. */
void startup_undo(void);
