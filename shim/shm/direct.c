#include "shim/shm/direct.h"

#include "base/memory.h"
#include "shim/job.h"

#include <math.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

static float cost = INFINITY;

static bool pull(int pid, const char *from, char *to, size_t bytes) {
    while (bytes) {
        struct iovec local = {to, bytes}, remote = {(char *)from, bytes};
        ssize_t copied = process_vm_readv(pid, &local, 1, &remote, 1, 0);
        if (copied <= 0)
            return false;
        from += copied, to += copied, bytes -= copied;
    }
    return true;
}

/* Each rank reads its neighbour's sample. The content is checked, since in another PID namespace
 * the number names some other process. */
static bool can_read_neighbours(MPI_Comm machine, int rank, int ranks) {
    typedef struct {
        const void *address;
        int pid, rank;
    } Sample;
    Sample own = {&own, getpid(), job.rank}, told, seen;
    PMPI_Sendrecv(&own, sizeof own, MPI_BYTE, (rank + 1) % ranks, 0, &told, sizeof told, MPI_BYTE,
                  (rank + ranks - 1) % ranks, 0, machine, MPI_STATUS_IGNORE);
    int works = pull(told.pid, told.address, (char *)&seen, sizeof seen) &&
                memcmp(&seen, &told, sizeof seen) == 0;
    library.Allreduce(MPI_IN_PLACE, &works, 1, MPI_INT, MPI_LAND, machine);
    return works;
}

static float measure_cost(void) {
    enum { BYTES = 1 << 20, TRIES = 3 };
    char *from = memset(reallocate(NULL, 2, BYTES), 1, 2 * (size_t)BYTES), *to = from + BYTES;
    double direct = INFINITY, plain = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double start = PMPI_Wtime();
        memcpy(to, from, BYTES);
        double middle = PMPI_Wtime();
        bool read = pull(getpid(), from, to, BYTES);
        double end = PMPI_Wtime();
        plain = LESSER(plain, middle - start);
        direct = read ? LESSER(direct, end - middle) : direct;
    }
    free(from);
    return (float)(direct / plain);
}

float direct_probe(MPI_Comm machine, SingleCopy wanted) {
    int rank, ranks;
    PMPI_Comm_rank(machine, &rank);
    PMPI_Comm_size(machine, &ranks);
    if (ranks == 1 || wanted == SINGLE_COPY_NEVER || !can_read_neighbours(machine, rank, ranks))
        return cost;
    cost = rank == 0 && wanted == SINGLE_COPY_IF_FASTER ? measure_cost() : 0;
    library.Bcast(&cost, 1, MPI_FLOAT, 0, machine);
    return cost;
}

bool direct_pays(const Buffer *source, float copies) {
    return source->bytes >= DIRECT_FROM_BYTES && !source->layout && cost < copies;
}

bool direct_read(int pid, const char *address, size_t bytes, const Buffer *to) {
    bytes = LESSER(bytes, to->bytes);
    if (!to->layout)
        return pull(pid, address, to->address, bytes);
    char batch[DIRECT_FROM_BYTES];
    for (size_t done = 0; done < bytes; done += sizeof batch) {
        size_t length = LESSER(sizeof batch, bytes - done);
        if (!pull(pid, address + done, batch, length))
            return false;
        buffer_write(to, done, length, batch);
    }
    return true;
}
