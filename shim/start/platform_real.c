#include "shim/start/platform.h"

#include "base/memory.h"
#include "policies/menu.h"
#include "shim/job/job.h"
#include "shim/job/progress.h"
#include "shim/job/segment.h"
#include "shim/process/bindings.h"
#include "shim/process/devices.h"
#include "shim/shm/single_copy.h"
#include "shim/start/handshake.h"
#include "topo/resources.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static MPI_Comm machine; /* the ranks of this real node, during start-up */
static void (*stop_job)(void);

#define RESOLVE(prefix, name) *(void **)&library.name = find(QUOTE(PROFILING(prefix, name)));

/* The front calls this first. Ranks whose large-count calls passed the shim by would hang the rest.
 */
__attribute__((visibility("default"))) bool collshim_attach(void *(*find)(const char *name)) {
    REPLACED_FUNCTIONS(RESOLVE)
    return MPI_VERSION >= 4 || !find("PMPI_Bcast_c");
}

void platform_prepare(void) {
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
        bindings_probe(masks, ranks, bindings);
    int quota = rank == 0 ? probe_quota() : 0;
    int shared[3] = {job.rank, rank == 0 && probe_processors(masks, ranks) < ranks,
                     quota && quota < ranks};
    library.Bcast(shared, LENGTH(shared), MPI_INT, 0, machine);
    library.Scatter(bindings, sizeof(Binding), MPI_BYTE, &facts->binding, sizeof(Binding), MPI_BYTE,
                    0, machine);
    facts->machine = shared[0];
    job.has_quota = shared[2];
    job.oversubscribed = shared[1] || shared[2];
    free_large(masks);
    free(bindings);
}

void platform_join(RankFacts *facts) {
    handshake_run();
    /* A duplicate would move the count from which Open MPI takes tags for the world's nonblocking
     * collectives, and some counts make its own constructors hang. */
    library.Comm_create_group(MPI_COMM_WORLD, job.group, TAG_CREATE, &job.comm);
    library.Comm_split_type(job.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    gethostname(facts->host, sizeof facts->host - 1);
    const char *name = getenv("SLURMD_NODENAME");
    snprintf(facts->slurm_name, sizeof facts->slurm_name, "%s", name ? name : "");
    const char *address = getenv("SLURM_TOPOLOGY_ADDR");
    snprintf(facts->slurm_address, sizeof facts->slurm_address, "%s", address ? address : "");
    probe_machine(facts);
}

static int stop_on_delete(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)value, (void)extra;
    stop_job();
    return MPI_SUCCESS;
}

static void log_node(size_t shared_bytes) {
    fprintf(stderr, "collshim: rank 0's node: %s, up to %zu KiB of shared memory, single copy ",
            job.oversubscribed ? "more ranks than processors" : "a processor for each rank",
            shared_bytes >> 10);
    if (single_copy_cost > 0 && isfinite(single_copy_cost))
        fprintf(stderr, "takes %.1f times as long as memcpy\n", single_copy_cost);
    else
        fputs(single_copy_cost > 0 ? "off\n" : "on\n", stderr);
}

/* Whether the job goes on when a rank dies, and expects collectives to say so. */
static bool is_fault_tolerant(void) {
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
    const bool *enabled = dlsym(RTLD_DEFAULT, "ompi_ftmpi_enabled");
    return enabled && *enabled;
#else
    bool enabled = false;
    const char *value = getenv("MPIR_CVAR_ENABLE_FT");
    return value && text_to_flag(value, &enabled) && enabled;
#endif
}

static size_t find_cache_share(void) {
    const Topology *topology = &job.topology;
    int node = topology->node_of[job.rank], sharers = 0;
    for (int i = topology->first[node]; i < topology->first[node + 1]; i++)
        sharers += topology->binding[topology->members[i]].group[LEVEL_L3] ==
                   topology->binding[job.rank].group[LEVEL_L3];
    size_t bytes = probe_cache_bytes();
    return bytes ? bytes / 4 * 3 / GREATER(sharers, 1) : SIZE_MAX;
}

void platform_start(void (*stop)(void)) {
    stop_job = stop;
    if (!job.options.host_buffers && devices_possible())
        job.obstacles |= ONLY(OBSTACLE_DEVICES);
    if (is_fault_tolerant())
        job.obstacles |= ONLY(OBSTACLE_FAULT_TOLERANCE);
    int neighbours;
    PMPI_Comm_size(machine, &neighbours);
    size_t bytes = segment_open(machine, job.options.shm_limit);
    unsigned shared[2] = {job.obstacles, neighbours > 1 && !bytes};
    library.Allreduce(MPI_IN_PLACE, shared, LENGTH(shared), MPI_UNSIGNED, MPI_BOR, job.comm);
    job.obstacles = shared[0];
    job.has_shared_memory = !shared[1];
    job.yield_switch = dlsym(RTLD_DEFAULT, "opal_progress_yield_when_idle");
    job.library_yields = job.yield_switch && *job.yield_switch;
    job.cache_share = find_cache_share();
    progress_start();
    segment_probe_single_copy(machine, job.options.single_copy);
    library.Comm_free(&machine);
    if (job.rank == 0 && job.options.verbose)
        log_node(bytes);

    /* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, newest first. This one is the
     * oldest, so collectives in the program's own callbacks still find the shim running. */
    int key;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop_on_delete, &key, NULL);
    library.Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
}

void platform_finalize(void) {
}

void platform_stop(void) {
    progress_stop();
    segment_close();
}
