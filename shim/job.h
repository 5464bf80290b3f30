/* What the shim knows about the whole job. It is written in MPI_Init, and then only read. */
#pragma once

#include "policies/settings.h"
#include "shim/library.h"

/* The first tags of the private communicator; the rest belong to communicators (see wire.h). */
enum { TAG_NEVER_SENT, TAG_TO_SELF, TAG_REPORT };

typedef struct {
    bool running; /* from MPI_Init to MPI_Finalize */
    bool devices; /* some rank can pass buffers that are on a GPU */
    int rank, ranks;
    int tag_limit;
    MPI_Comm comm; /* a private copy of the world, on which errors return */
    MPI_Group group;
    Topology topology;
    Rules named, defaults;
    Options options;
} Job;

extern __attribute__((visibility("hidden"))) Job job;

/* Collective over the world, right after the library's MPI_Init. Bad settings end the job. */
void job_start(void);

/* Collective over the world. From then on every call is native. */
void job_stop(void);

/* Ends the job on an MPI error after which a call cannot go on, since its peers cannot be told. */
void job_require(int error);
