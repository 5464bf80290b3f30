/* What the shim knows about the whole job. It is written in MPI_Init, and then only read. */
#pragma once

#include "policies/settings.h"
#include "shim/job/library.h"

/* The first tags of the private communicator; the rest belong to communicators (see tags.h). */
enum { TAG_NEVER_SENT, TAG_REPORT, TAG_CLAIM, TAG_CREATE };

typedef struct {
    bool running;           /* from MPI_Init to MPI_Finalize */
    bool threaded;          /* MPI_THREAD_MULTIPLE */
    bool oversubscribed;    /* this node has more ranks than processors */
    bool library_yields;    /* when it waits or tests, as Open MPI does if it is oversubscribed */
    bool *yield_switch;     /* the library's variable for that */
    bool has_shared_memory; /* on every node that has several ranks */
    bool links_eagerly;     /* see link.h */
    bool has_hook;          /* see hook.h */
    bool races;             /* `auto` tries other strategies */
    unsigned obstacles;     /* that hold for all communicators */
    size_t cache_share;     /* bytes of the last-level cache that this rank can count on */
    bool has_quota;         /* the processors that it lacks are held back by a CPU quota */
    int rank, ranks;
    int tag_limit;
    MPI_Comm comm; /* a private copy of the world, on which errors return */
    MPI_Group group;
    Topology topology;
    Rules named, defaults;
    Options options;
} Job;

extern __attribute__((visibility("hidden"))) Job job;

/* Whether some rule of the user's names a collective in this form. */
bool job_has_rules_for(Form form);

/* Ends the job with a message, which gets "collshim: " in front. */
__attribute__((format(printf, 1, 2))) _Noreturn void job_fail(const char *format, ...);

/* Ends the job on an MPI error after which a call cannot go on, since its peers cannot be told. */
void job_require(int error);
