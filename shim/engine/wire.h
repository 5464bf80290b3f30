/* One call's messages between the members of a communicator. */
#pragma once

#include "shim/comm/communicator.h"
#include "shim/data/buffer.h"

/* A message's tag is its slot plus a shift that follows from how the call is cut. So ranks that
 * disagree on that wait for each other, which the watchdog can see, instead of mixing data up. */
typedef struct {
    const Side *side; /* of the peers */
    int own_base, shift;
    int slots; /* in use */
    int count; /* of requests */
    MPI_Request *requests;
    int *sources; /* by request: the peer of an open receive, or else negative */
    bool has_failed;
} Wire;

/* The memory that a wire needs for its arrays, which must be aligned for a pointer. */
static inline size_t wire_bytes(int requests) {
    return requests * (sizeof(MPI_Request) + sizeof(int));
}

Wire wire_open(const Communicator *state, const Side *side, uint64_t shape, int slots, int requests,
               void *memory);

/* Messages with the same slot, below WINDOW_MAX, match in order. The buffer is plain. */
void wire_send(Wire *wire, int request, int peer, int slot, Buffer buffer);
void wire_receive(Wire *wire, int request, int peer, int slot, Buffer buffer);

typedef struct {
    int request;
    int error;
    size_t bytes; /* that a receive brought; SIZE_MAX for a send, or after an error */
} Arrival;

/* Finds a request that has ended, if any. Some must be open. */
bool wire_poll(Wire *wire, Arrival *arrival);

/* Sends a copy of a short message, without waiting. `tag` is one of the peer's range. */
void wire_post(const Side *side, int peer, int tag, const void *data, size_t bytes);

/* Sends a note that overflows shared memory, without waiting. `state` is the Communicator. */
void wire_send_overflow(void *state, int reader, const Overflow *overflow, size_t bytes);

/* Takes a peer's next such note, if it has come and the last has been read. */
void wire_fetch_overflow(const Communicator *state, int writer);
