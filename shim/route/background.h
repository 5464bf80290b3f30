/* Nonblocking and persistent calls: the same choice and the same operation as a blocking call's,
 * left to the queue, behind a request of the MPI library's. */
#pragma once

#include "shim/call/call.h"

/* These return what MPI should. `start` is from tally_begin. */
int background_start(const Call *call, uint64_t start);
int background_init(const Call *call);

/* Gives a nonblocking call that has already ended its request. */
int background_end_at_once(MPI_Request *request);

/* Whether one of the program's requests is a persistent collective of the shim's. */
bool background_owns(MPI_Request request);

/* MPI_Start, for any request. */
int background_restart(MPI_Request *request);

/* Before the library frees one. */
void background_forget(MPI_Request request);
