#include "shim/engine/wire.h"

#include "base/memory.h"
#include "shim/job/hook.h"
#include "shim/job/job.h"
#include "shim/shm/stall.h"

#include <limits.h>

enum { GIBIBYTE = 1 << 30, CLOSED = -2 };

Wire wire_open(const Communicator *state, const Side *side, uint64_t shape, int slots, int requests,
               void *memory) {
    Wire wire = {side,  state->tags.base, (int)((shape + state->guarded_calls) % PLAN_TAGS),
                 slots, requests,         .requests = memory};
    wire.sources = (int *)(wire.requests + requests);
    for (int i = 0; i < requests; i++) {
        wire.requests[i] = MPI_REQUEST_NULL;
        wire.sources[i] = CLOSED;
    }
    return wire;
}

/* Describes any number of bytes with an int. */
static MPI_Datatype bytes_type_create(size_t bytes, int *count) {
    *count = bytes <= INT_MAX ? (int)bytes : 1;
    if (bytes <= INT_MAX)
        return MPI_BYTE;
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_BYTE}, type;
    int lengths[2] = {(int)(bytes / GIBIBYTE), (int)(bytes % GIBIBYTE)};
    MPI_Aint places[2] = {0, (MPI_Aint)(bytes - bytes % GIBIBYTE)};
    PMPI_Type_contiguous(GIBIBYTE, MPI_BYTE, &parts[0]);
    PMPI_Type_create_struct(2, lengths, places, parts, &type);
    PMPI_Type_free(&parts[0]);
    PMPI_Type_commit(&type);
    return type;
}

static void bytes_type_free(MPI_Datatype type) {
    if (type != MPI_BYTE)
        PMPI_Type_free(&type);
}

/* A library keeps any number of early messages, so a rank that only sends must now and then wait
 * until its peer has caught up. */
static bool must_wait(int *backlog, size_t bytes) {
    enum { BACKLOG_BYTES = 4 << 20, ENVELOPE_BYTES = 1 << 10 };
    size_t sum = *backlog + bytes + ENVELOPE_BYTES;
    *backlog = sum < BACKLOG_BYTES ? (int)sum : 0;
    return *backlog == 0;
}

static int tag_of(const Wire *wire, int base, int slot) {
    return base + (wire->shift + slot) % PLAN_TAGS;
}

void wire_send(Wire *wire, int request, int peer, int slot, Buffer buffer) {
    const Side *side = wire->side;
    int count;
    MPI_Datatype type = bytes_type_create(buffer.bytes, &count);
    job_require((must_wait(&side->backlogs[peer], buffer.bytes) ? PMPI_Issend : PMPI_Isend)(
        buffer.address, count, type, side->team->members[peer],
        tag_of(wire, side->tag_bases[peer], slot), job.comm, &wire->requests[request]));
    bytes_type_free(type);
    wire->sources[request] = -1;
}

void wire_receive(Wire *wire, int request, int peer, int slot, Buffer buffer) {
    int count;
    MPI_Datatype type = bytes_type_create(buffer.bytes, &count);
    job_require(PMPI_Irecv(buffer.address, count, type, wire->side->team->members[peer],
                           tag_of(wire, wire->own_base, slot), job.comm, &wire->requests[request]));
    bytes_type_free(type);
    wire->sources[request] = peer;
}

#ifndef COLLSHIM_SIMULATED
/* Tests only a request that has ended, which makes the library do nothing else. */
static int test_ended(Wire *wire, int *index, MPI_Status *status) {
    for (*index = 0; *index < wire->count; ++*index) {
        int found;
        if (wire->requests[*index] != MPI_REQUEST_NULL && hook_has_ended(wire->requests[*index]))
            return library.Test(&wire->requests[*index], &found, status);
    }
    *index = -1;
    return MPI_SUCCESS;
}
#endif

/* A test would cost SimGrid simulated time, and there is no shared memory to attend to meanwhile.
 */
static int test_any(Wire *wire, int *index, MPI_Status *status) {
#ifdef COLLSHIM_SIMULATED
    return library.Waitany(wire->count, wire->requests, index, status);
#else
    if (!hook_may_test_any())
        return test_ended(wire, index, status);
    int found;
    return library.Testany(wire->count, wire->requests, index, &found, status);
#endif
}

/* Open MPI frees every request that has failed, not only the one that it names. */
static int find_vanished(const Wire *wire) {
    for (int i = 0; i < wire->count; i++)
        if (wire->sources[i] != CLOSED && wire->requests[i] == MPI_REQUEST_NULL)
            return i;
    return -1;
}

bool wire_poll(Wire *wire, Arrival *arrival) {
    *arrival = (Arrival){wire->has_failed ? find_vanished(wire) : -1, MPI_ERR_TRUNCATE, SIZE_MAX};
    MPI_Status status;
    if (arrival->request < 0)
        arrival->error = test_any(wire, &arrival->request, &status);
    if (arrival->request < 0) {
        job_require(arrival->error);
        return false;
    }
    wire->has_failed |= arrival->error != MPI_SUCCESS;
    if (arrival->error == MPI_SUCCESS && wire->sources[arrival->request] >= 0) {
        int bytes;
        PMPI_Get_count(&status, MPI_BYTE, &bytes);
        arrival->bytes = bytes < 0 ? SIZE_MAX : (size_t)bytes;
    }
    wire->requests[arrival->request] = MPI_REQUEST_NULL;
    wire->sources[arrival->request] = CLOSED;
    return true;
}

typedef struct {
    MPI_Request request;
    void *copy;
} Parcel;

void wire_post(const Side *side, int peer, int tag, const void *data, size_t bytes) {
    /* A test may advance a call in the background, which may come here again. */
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    static Parcel *parcels;
    static int count;
    Parcel parcel = {.copy = memcpy(reallocate(NULL, bytes, 1), data, bytes)};
    job_require(PMPI_Isend(parcel.copy, (int)bytes, MPI_BYTE, side->team->members[peer],
                           side->tag_bases[peer] + tag, job.comm, &parcel.request));
    pthread_mutex_lock(&lock);
    parcels = array_grow(parcels, count, sizeof parcel);
    parcels[count++] = parcel;
    for (int done = true; count > 0 && done;) {
        parcel = parcels[--count];
        library.Test(&parcel.request, &done, MPI_STATUS_IGNORE);
        if (done) {
            free(parcel.copy);
        } else {
            parcels = array_grow(parcels, count, sizeof parcel);
            parcels[count++] = parcel;
        }
    }
    pthread_mutex_unlock(&lock);
}

void wire_send_overflow(void *state, int reader, const Overflow *overflow, size_t bytes) {
    const Side *side = communicator_locate_peer(state, &reader);
    wire_post(side, reader, TAG_OVERFLOW, overflow, bytes);
}

void wire_fetch_overflow(const Communicator *state, int writer) {
    Peer *peer = &state->channel->peers[writer];
    if (peer->overflow && !peer->overflow->was_read)
        return;
    const Side *side = communicator_locate_peer(state, &writer);
    int source = side->team->members[writer], tag = state->tags.base + TAG_OVERFLOW, found;
    library.Iprobe(source, tag, job.comm, &found, MPI_STATUS_IGNORE);
    if (!found)
        return;
    if (!peer->overflow)
        peer->overflow = overflow_create(OVERFLOW_MAX_BYTES);
    job_require(PMPI_Recv(peer->overflow, (int)overflow_bytes(OVERFLOW_MAX_BYTES), MPI_BYTE, source,
                          tag, job.comm, MPI_STATUS_IGNORE));
}
