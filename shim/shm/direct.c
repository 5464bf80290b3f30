#include "shim/shm/direct.h"

#include "shim/job.h"
#include "topo/memory.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

bool direct_allowed;
size_t DIRECT_FROM_BYTES = 1 << 26; // TUNE
#include <stdlib.h>                 //TUNE
__attribute__((constructor)) static void tune(void) {
    if (getenv("T_DIRECT"))
        DIRECT_FROM_BYTES = atol(getenv("T_DIRECT"));
} // TUNE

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
bool direct_probe(MPI_Comm machine, bool wanted) {
    typedef struct {
        const void *address;
        int pid, rank;
    } Sample;
    Sample own = {&own, getpid(), job.rank}, told, seen;
    int rank, ranks;
    PMPI_Comm_rank(machine, &rank);
    PMPI_Comm_size(machine, &ranks);
    PMPI_Sendrecv(&own, sizeof own, MPI_BYTE, (rank + 1) % ranks, 0, &told, sizeof told, MPI_BYTE,
                  (rank + ranks - 1) % ranks, 0, machine, MPI_STATUS_IGNORE);
    int works = wanted && pull(told.pid, told.address, (char *)&seen, sizeof seen) &&
                memcmp(&seen, &told, sizeof seen) == 0;
    library.Allreduce(MPI_IN_PLACE, &works, 1, MPI_INT, MPI_LAND, machine);
    return direct_allowed = works;
}

int direct_read(int pid, const char *address, size_t bytes, const Buffer *to, size_t offset) {
    size_t taken = LESSER(bytes, to->bytes - LESSER(offset, to->bytes));
    bool good =
        to->layout || pull(pid, address, address_plus(to->address, (MPI_Aint)offset), taken);
    char batch[64 << 10];
    for (size_t done = 0; to->layout && good && done < taken; done += sizeof batch) {
        size_t length = LESSER(sizeof batch, taken - done);
        good = pull(pid, address + done, batch, length) &&
               buffer_write(to, offset + done, length, batch);
    }
    if (!good)
        fprintf(stderr,
                "collshim: rank %d cannot read process %d (%s); set COLLSHIM_SINGLE_COPY=0\n",
                job.rank, pid, strerror(errno));
    return !good ? MPI_ERR_OTHER : taken < bytes ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
}
