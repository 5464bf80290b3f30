/* Nonblocking and persistent calls: the same choice and the same operation as a blocking call's,
 * left to the queue, behind a request of the MPI library's. So waits and tests need no wrappers. */
#pragma once

#include "shim/call/call.h"

/* These return what MPI should. */
int background_start(const Call *call);
int background_init(const Call *call);

/* After the library has started one of the program's requests, whichever kind it is. */
void background_restart(MPI_Request request);

/* Before the library frees one. */
void background_forget(MPI_Request request);
