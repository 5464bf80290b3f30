#include "shim/net/wire.h"

#include "base/memory.h"
#include "policies/segments.h"
#include "shim/job.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int last_address, *returned, returned_count;

int wire_take_address(void) {
    pthread_mutex_lock(&lock);
    int address = 0;
    if (returned_count)
        address = returned[--returned_count];
    else if (last_address + 1 < job.tag_limit / WINDOW_MAX)
        address = ++last_address;
    pthread_mutex_unlock(&lock);
    return address;
}

/* Every message to it has been received, since collectives block; so it is free at once. */
void wire_return_address(int address) {
    if (!address)
        return;
    pthread_mutex_lock(&lock);
    returned = array_grow(returned, returned_count, sizeof *returned);
    returned[returned_count++] = address;
    pthread_mutex_unlock(&lock);
}

/* A library keeps any number of early messages, so a rank that only sends must now and then wait
 * until its peer has caught up. */
static bool must_wait(int *backlog, size_t bytes) {
    enum { BACKLOG_BYTES = 1 << 20, ENVELOPE_BYTES = 1 << 10 };
    size_t sum = *backlog + bytes + ENVELOPE_BYTES;
    *backlog = sum < BACKLOG_BYTES ? (int)sum : 0;
    return *backlog == 0;
}

MPI_Request wire_send(const Side *side, int peer, int slot, Buffer buffer) {
    MPI_Request request;
    int count;
    MPI_Datatype type = bytes_type_create(buffer.bytes, &count);
    job_require((must_wait(&side->backlogs[peer], buffer.bytes) ? PMPI_Issend : PMPI_Isend)(
        buffer.address, count, type, side->team->members[peer],
        side->addresses[peer] * WINDOW_MAX + slot, job.comm, &request));
    bytes_type_free(type);
    return request;
}

MPI_Request wire_receive(const Side *side, int peer, int own_address, int slot, Buffer buffer) {
    MPI_Request request;
    int count;
    MPI_Datatype type = bytes_type_create(buffer.bytes, &count);
    job_require(PMPI_Irecv(buffer.address, count, type, side->team->members[peer],
                           own_address * WINDOW_MAX + slot, job.comm, &request));
    bytes_type_free(type);
    return request;
}
