/* Arguments that MPI forbids, but that some libraries let pass. The shim must do as its library
 * does: if one rank went to the library with a call that it then accepts, the others would wait in
 * the shim for ever. */
#pragma once

#include "shim/call/call.h"

typedef enum {
    DOUBT_ALIASED = 1 << 0, /* the rank's own block has one address on both sides */
    DOUBT_SEND_UNCOMMITTED = 1 << 1,
    DOUBT_RECEIVE_UNCOMMITTED = 1 << 2,
    DOUBT_SEND_UNTYPED = 1 << 3, /* no elements, of a null type */
    DOUBT_RECEIVE_UNTYPED = 1 << 4,
    DOUBT_SINGLE = 1 << 5, /* no doubt by itself: an aliased block has one element */
    DOUBT_COMBINATIONS = 1 << 6,
} Doubt;

/* Finds out once, by a call with the same flaws on a communicator of one. */
bool library_accepts(Collective collective, unsigned doubts);

/* Whether a broadcast that is shorter than a receiver expects is an error there. */
bool library_refuses_short_broadcasts(void);
