#include "shim/job/segment.h"

#include "base/memory.h"
#include "shim/job/job.h"
#include "shim/shm/single_copy.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The MPI library's own segments are sparse, and it crashes if others take their room. */
enum { SHARE_OF_FREE_SPACE = 4 };

Arena arena;

static int file = -1;
static size_t mapped_bytes;

typedef struct {
    char name[48];
    Geometry geometry; /* without mailboxes if there is no segment */
} Offer;

static Offer create(int ranks, uint64_t limit) {
    Offer offer = {0};
    unsigned long long nonce = 0;
    struct statvfs space;
    if (ranks == 1 || getrandom(&nonce, sizeof nonce, GRND_NONBLOCK) < 0)
        return offer;
    snprintf(offer.name, sizeof offer.name, "/collshim.%d.%llx", (int)getpid(), nonce);
    file = shm_open(offer.name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file < 0 || fstatvfs(file, &space) != 0)
        return offer;
    if (space.f_blocks)
        limit = LESSER(limit, (uint64_t)space.f_bavail * space.f_frsize / SHARE_OF_FREE_SPACE);
    /* A larger file would raise SIGXFSZ, and the program needs its address space. */
    struct rlimit file_size, address_space;
    getrlimit(RLIMIT_FSIZE, &file_size);
    getrlimit(RLIMIT_AS, &address_space);
    if (address_space.rlim_cur != RLIM_INFINITY)
        limit = LESSER(limit, GREATER(address_space.rlim_cur / 256, 8 << 20));
    Geometry geometry = geometry_choose(ranks, LESSER(limit, file_size.rlim_cur));
    if (ftruncate(file, (off_t)(ranks * geometry.rank_bytes)) == 0)
        offer.geometry = geometry;
    return offer;
}

size_t segment_open(MPI_Comm machine, uint64_t limit) {
    int rank, ranks;
    PMPI_Comm_rank(machine, &rank);
    PMPI_Comm_size(machine, &ranks);
    Offer offer = rank == 0 ? create(ranks, limit) : (Offer){0};
    library.Bcast(&offer, sizeof offer, MPI_BYTE, 0, machine);
    if (rank != 0 && offer.geometry.mailboxes)
        file = shm_open(offer.name, O_RDWR, 0);
    size_t bytes = ranks * offer.geometry.rank_bytes;
    void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    int attached = base != MAP_FAILED;
    if (attached) {
        madvise(base, bytes, MADV_DONTFORK);
        madvise(base, bytes, MADV_DONTDUMP); /* a core dump would fill the holes */
        arena_open(&arena, base, file, &offer.geometry, rank);
        mapped_bytes = bytes;
    }
    library.Allreduce(MPI_IN_PLACE, &attached, 1, MPI_INT, MPI_LAND, machine);
    if (rank == 0 && file >= 0)
        shm_unlink(offer.name);
    if (!attached)
        segment_close();
    return mapped_bytes;
}

void segment_close(void) {
    if (arena.segment)
        munmap(arena.segment, mapped_bytes);
    arena_close(&arena);
    if (file >= 0)
        close(file);
    mapped_bytes = 0;
    file = -1;
}

/* Each rank reads its neighbour's sample. The content is checked, since in another PID namespace
 * the number names some other process. */
static bool can_read_neighbours(MPI_Comm machine, int rank, int ranks) {
    typedef struct {
        const char *address;
        int pid, rank;
    } Sample;
    Sample own = {(char *)&own, getpid(), job.rank}, told, seen;
    PMPI_Sendrecv(&own, sizeof own, MPI_BYTE, (rank + 1) % ranks, 0, &told, sizeof told, MPI_BYTE,
                  (rank + ranks - 1) % ranks, 0, machine, MPI_STATUS_IGNORE);
    Buffer target = buffer_plain(&seen, sizeof seen);
    int works = single_copy_read(told.pid, told.address, sizeof seen, &target) &&
                memcmp(&seen, &told, sizeof seen) == 0;
    library.Allreduce(MPI_IN_PLACE, &works, 1, MPI_INT, MPI_LAND, machine);
    return works;
}

void segment_probe_single_copy(MPI_Comm machine, SingleCopy wanted) {
    int rank, ranks;
    PMPI_Comm_rank(machine, &rank);
    PMPI_Comm_size(machine, &ranks);
    if (ranks == 1 || wanted == SINGLE_COPY_NEVER || !can_read_neighbours(machine, rank, ranks))
        return;
    single_copy_cost = rank == 0 && wanted == SINGLE_COPY_IF_FASTER ? single_copy_measure() : 0;
    library.Bcast(&single_copy_cost, 1, MPI_FLOAT, 0, machine);
}
