#include "shim/process/library_check.h"

#include "shim/process/loaded.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFER_SECONDS = 5 };

/* Every MPI library defines this, and no profiling tool has a reason to. It is looked up, never
 * called: with two libraries loaded, the answer could come from either. */
static const char MPI_MARK[] = "PMPI_Get_library_version";

static const char *family_of(const char *library) {
    if (loaded_provider(library, "ompi_mpi_comm_world"))
        return "Open MPI";
    if (loaded_provider(library, "MPIR_Dup_fn"))
        return "MPICH";
    return "another MPI";
}

/* Thousands of ranks should not all print the same line. The others give rank 0 time to end the
 * job, and speak only if it does not. */
static void defer_to_first_rank(void) {
    const char *rank = getenv("PMIX_RANK");
    if (!rank)
        rank = getenv("PMI_RANK");
    if (rank && strcmp(rank, "0") != 0)
        sleep(DEFER_SECONDS);
}

void library_check(void) {
    const char *shim = loaded_shim_path();
    const char *ours = loaded_provider(shim, MPI_MARK);
    const char *theirs = ours ? loaded_find(MPI_MARK, ours) : NULL;
    if (!theirs)
        return;
    defer_to_first_rank();
    fprintf(stderr,
            "collshim: %s was built for %s (%s), but this program uses %s (%s). Build collshim "
            "with -DMPI_C_COMPILER= set to the program's mpicc.\n",
            shim, family_of(ours), ours, family_of(theirs), theirs);
    /* MPICH's launcher ends the job for a rank that dies of a signal, but not for one that exits.
     */
    if (getenv("PMI_RANK"))
        raise(SIGTERM);
    exit(EXIT_FAILURE);
}
