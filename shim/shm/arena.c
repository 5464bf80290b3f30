#include "shim/shm/arena.h"

#include "base/memory.h"
#include "shim/shm/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    MAX_MAILBOXES = 32,
    /* An alltoall's message must hold a cache line and a table entry for each. */
    MAX_RANKS = 1536,
    /* A multiple of every page size. */
    MAILBOX_STRIDE = (sizeof(Mailbox) + 0xFFFF) / 0x10000 * 0x10000,
    /* The MPI library's own segments are sparse, and it crashes if others take their room. */
    SHARE_OF_FREE_SPACE = 4,
};

typedef struct {
    bool taken, backed;
    Mailbox **readers;
    int reader_count;
    uint64_t round;
} Lease;

static struct {
    pthread_mutex_t lock;
    char *base;
    size_t bytes;
    int file;
    int first, count; /* this rank's mailboxes */
    Lease leases[MAX_MAILBOXES];
} arena = {.lock = PTHREAD_MUTEX_INITIALIZER, .file = -1};

typedef struct {
    char name[48];
    int each; /* mailboxes for each rank; 0 if there is no segment */
} Offer;

static Offer create_segment(int ranks, uint64_t limit) {
    Offer offer = {0};
    unsigned long long nonce = 0;
    struct statvfs space;
    if (ranks == 1 || ranks > MAX_RANKS || getrandom(&nonce, sizeof nonce, GRND_NONBLOCK) < 0)
        return offer;
    snprintf(offer.name, sizeof offer.name, "/collshim.%d.%llx", (int)getpid(), nonce);
    arena.file = shm_open(offer.name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (arena.file < 0 || fstatvfs(arena.file, &space) != 0)
        return offer;
    if (space.f_blocks)
        limit = LESSER(limit, (uint64_t)space.f_bavail * space.f_frsize / SHARE_OF_FREE_SPACE);
    /* A larger file would raise SIGXFSZ, and the program needs its address space. */
    struct rlimit file_size, address_space;
    getrlimit(RLIMIT_FSIZE, &file_size);
    getrlimit(RLIMIT_AS, &address_space);
    limit = LESSER(limit, LESSER(file_size.rlim_cur, address_space.rlim_cur / 16));
    int each = (int)LESSER(limit / MAILBOX_STRIDE / ranks, MAX_MAILBOXES);
    if (ftruncate(arena.file, (off_t)each * ranks * MAILBOX_STRIDE) == 0)
        offer.each = each;
    return offer;
}

size_t arena_open(MPI_Comm machine, uint64_t limit) {
    int rank, ranks;
    PMPI_Comm_rank(machine, &rank);
    PMPI_Comm_size(machine, &ranks);
    Offer offer = rank == 0 ? create_segment(ranks, limit) : (Offer){0};
    library.Bcast(&offer, sizeof offer, MPI_BYTE, 0, machine);
    if (rank != 0 && offer.each)
        arena.file = shm_open(offer.name, O_RDWR, 0);
    size_t bytes = (size_t)offer.each * ranks * MAILBOX_STRIDE;
    void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, arena.file, 0);
    int attached = base != MAP_FAILED;
    if (attached) {
        madvise(base, bytes, MADV_DONTFORK);
        madvise(base, bytes, MADV_DONTDUMP); /* a core dump would fill the holes */
        arena.base = base;
        arena.bytes = bytes;
    }
    library.Allreduce(MPI_IN_PLACE, &attached, 1, MPI_INT, MPI_LAND, machine);
    if (rank == 0 && arena.file >= 0)
        shm_unlink(offer.name);
    arena.first = rank * offer.each;
    arena.count = offer.each;
    if (!attached)
        arena_close();
    return arena.bytes;
}

void arena_close(void) {
    if (arena.base)
        munmap(arena.base, arena.bytes);
    if (arena.file >= 0)
        close(arena.file);
    arena.base = NULL;
    arena.bytes = arena.count = 0;
    arena.file = -1;
}

Mailbox *arena_mailbox(int number) {
    return (Mailbox *)(arena.base + (size_t)number * MAILBOX_STRIDE);
}

static bool is_drained(const Lease *lease) {
    for (int i = 0; i < lease->reader_count; i++)
        if (atomic_load_explicit(&lease->readers[i]->done, memory_order_acquire) < lease->round)
            return false;
    return true;
}

/* The owner reserves its own pages: they land on its NUMA domain, and a full file system gives an
 * error here instead of SIGBUS later. */
static bool back(Lease *lease) {
    int number = arena.first + (int)(lease - arena.leases), error = lease->backed ? 0 : EINTR;
    while (error == EINTR)
        error = posix_fallocate(arena.file, (off_t)number * MAILBOX_STRIDE, sizeof(Mailbox));
    if (!error && !lease->backed)
        arena_mailbox(number)->pid = getpid();
    return lease->backed = !error;
}

/* The first that is free at once, else one whose last readers are still at work. They will finish
 * without this rank's help, so whether there is a mailbox does not depend on timing. */
static Lease *find_lease(void) {
    Lease *draining = NULL;
    for (Lease *lease = arena.leases; lease < arena.leases + arena.count; lease++) {
        if (lease->taken)
            continue;
        if (is_drained(lease))
            return back(lease) ? lease : draining;
        draining = lease;
    }
    return draining;
}

int arena_take(uint64_t *round) {
    pthread_mutex_lock(&arena.lock);
    Lease *lease = find_lease();
    if (lease)
        lease->taken = true;
    pthread_mutex_unlock(&arena.lock);
    if (!lease)
        return -1;
    for (unsigned tries = 0; !is_drained(lease);)
        wait_pause(&tries);
    free(lease->readers);
    int number = arena.first + (int)(lease - arena.leases);
    *round = atomic_load_explicit(&arena_mailbox(number)->done, memory_order_relaxed);
    return number;
}

void arena_give_back(Mailbox *mailbox, Mailbox **readers, int count, uint64_t round) {
    pthread_mutex_lock(&arena.lock);
    arena.leases[((char *)mailbox - arena.base) / MAILBOX_STRIDE - arena.first] =
        (Lease){.backed = true, .readers = readers, .reader_count = count, .round = round};
    pthread_mutex_unlock(&arena.lock);
}
