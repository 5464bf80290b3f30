/* SimGrid runs all ranks in one process, so hwloc and shared memory would describe the wrong
 * machine, and there is no loader to get past. */
#include "shim/start/platform.h"

#include "base/memory.h"
#include "shim/job/job.h"

#include <stdlib.h>
#include <string.h>

static void (*stop_job)(void);

#define RESOLVE(prefix, name) library.name = PMPI_##name;

void platform_prepare(void) {
    REPLACED_FUNCTIONS(RESOLVE)
}

void platform_join(RankFacts *facts) {
    char name[MPI_MAX_PROCESSOR_NAME];
    int length;
    PMPI_Get_processor_name(name, &length);
    snprintf(facts->host, sizeof facts->host, "%.*s", length, name);
    memset(&facts->binding, -1, sizeof facts->binding);
    library.Comm_dup(MPI_COMM_WORLD, &job.comm);

    char(*hosts)[HOST_NAME_BYTES] = allocate(job.rank == 0 ? job.ranks : 0, sizeof *hosts);
    int *machines = allocate(job.rank == 0 ? job.ranks : 0, sizeof *machines);
    library.Gather(facts->host, sizeof *hosts, MPI_BYTE, hosts, sizeof *hosts, MPI_BYTE, 0,
                   job.comm);
    for (int rank = 0; job.rank == 0 && rank < job.ranks; rank++)
        while (strcmp(hosts[machines[rank]], hosts[rank]) != 0)
            machines[rank]++;
    library.Scatter(machines, 1, MPI_INT, &facts->machine, 1, MPI_INT, 0, job.comm);
    free(hosts);
    free(machines);
}

void platform_start(void (*stop)(void)) {
    stop_job = stop;
}

void platform_finalize(void) {
    if (stop_job)
        stop_job();
}

void platform_stop(void) {
}
