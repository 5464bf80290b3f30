#include "shim/platform.h"

#include "base/memory.h"
#include "shim/handshake.h"
#include "shim/job.h"
#include "shim/process/devices.h"
#include "shim/process/launcher.h"
#include "shim/process/library_check.h"
#include "shim/shm/arena.h"
#include "shim/shm/direct.h"
#include "shim/shm/wait.h"
#include "topo/probe.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Functions library, later_tool;

static MPI_Comm machine; /* the ranks of this real node, during start-up */
static int crowded;

static void resolve(const char *profiling_name, void **own, void **tool) {
    Dl_info of_own, of_wrapper;
    void *wrapper = dlsym(RTLD_NEXT, profiling_name + 1);
    *own = dlsym(RTLD_NEXT, profiling_name);
    if (*own && wrapper && wrapper != *own && dladdr(*own, &of_own) &&
        dladdr(wrapper, &of_wrapper) && of_own.dli_fbase != of_wrapper.dli_fbase)
        *tool = wrapper;
}

#define RESOLVE(name) resolve("PMPI_" #name, (void **)&library.name, (void **)&later_tool.name);

__attribute__((constructor)) void library_resolve(void) {
    REPLACED_FUNCTIONS(RESOLVE)
}

void platform_prepare(void) {
    library_check();
    launcher_restore_settings();
}

/* Loading hwloc takes milliseconds, and cannot group two ranks, or ranks that are not bound. */
static bool can_be_grouped(const cpu_set_t *masks, int ranks) {
    return ranks > 2 && memcmp(masks, masks + 1, (ranks - 1) * sizeof *masks) != 0;
}

static void probe_machine(RankFacts *facts) {
    int rank, ranks;
    PMPI_Comm_rank(machine, &rank);
    PMPI_Comm_size(machine, &ranks);
    cpu_set_t own, *masks = allocate(ranks, sizeof *masks);
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        memset(&own, -1, sizeof own);
    library.Gather(&own, sizeof own, MPI_BYTE, masks, sizeof own, MPI_BYTE, 0, machine);

    Binding *bindings = memset(allocate(ranks, sizeof *bindings), -1, ranks * sizeof *bindings);
    if (rank == 0 && (can_be_grouped(masks, ranks) || getenv("COLLSHIM_VERBOSE")))
        probe_bindings(masks, ranks, bindings);
    int shared[2] = {job.rank, rank == 0 && probe_processors(masks, ranks) < ranks};
    library.Bcast(shared, LENGTH(shared), MPI_INT, 0, machine);
    library.Scatter(bindings, sizeof(Binding), MPI_BYTE, &facts->binding, sizeof(Binding), MPI_BYTE,
                    0, machine);
    facts->machine = shared[0];
    crowded = shared[1];
    free(masks);
    free(bindings);
}

void platform_join(RankFacts *facts) {
    handshake_run();
    library.Comm_dup(MPI_COMM_WORLD, &job.comm);
    library.Comm_split_type(job.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    gethostname(facts->host, sizeof facts->host - 1);
    const char *address = getenv("SLURM_TOPOLOGY_ADDR");
    snprintf(facts->slurm_address, sizeof facts->slurm_address, "%s", address ? address : "");
    probe_machine(facts);
}

static int stop_on_delete(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)value, (void)extra;
    job_stop();
    return MPI_SUCCESS;
}

static void log_node(size_t shared_bytes, float direct_cost) {
    fprintf(stderr, "collshim: rank 0's node: %s, up to %zu KiB of shared memory, single copy ",
            crowded ? "more ranks than processors" : "a processor for each rank",
            shared_bytes >> 10);
    if (direct_cost > 0 && isfinite(direct_cost))
        fprintf(stderr, "takes %.1f times as long as memcpy\n", direct_cost);
    else
        fputs(direct_cost > 0 ? "off\n" : "on\n", stderr);
    if (job.devices)
        fputs("collshim: GPU buffers are possible, so calls with data stay native\n", stderr);
}

void platform_start(void) {
    int devices = !job.options.host_buffers && devices_possible();
    library.Allreduce(MPI_IN_PLACE, &devices, 1, MPI_INT, MPI_LOR, job.comm);
    job.devices = devices;
    wait_start(crowded);
    size_t bytes = arena_open(machine, job.options.shm_limit);
    float direct = direct_probe(machine, job.options.single_copy);
    library.Comm_free(&machine);
    if (job.rank == 0 && job.options.verbose)
        log_node(bytes, direct);

    /* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, newest first. This one is the
     * oldest, so collectives in the program's own callbacks still find the shim running. */
    int key;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop_on_delete, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
}

void platform_finalize(void) {
}

void platform_stop(void) {
    wait_stop();
    arena_close();
}
