/* Makes sure that every rank has the shim before any of them waits in a collective for the rest. */
#pragma once

/* Returns once all ranks of the world have called it. Ends the job with a message if some have not
 * within COLLSHIM_TIMEOUT. It uses the world itself, as the program has not yet had it. */
void handshake_run(void);
