// Makes one collective call and checks every byte of its buffers. Each value is a function of the
// seed, its source, its target and its index, so a rank works its answer out alone. Arguments that
// do not count on a rank are garbage.
#pragma once

#include "tests/mpi/harness/fold.h"
#include "tests/mpi/harness/shape.h"

// All ranks pass the same fields, but for the layouts outside reductions, `guarded` and `invoke`.
typedef struct {
    Collective collective;
    MPI_Comm comm;
    int root;
    int count;   // values in a block; a v-form's blocks hold 0 to 3 times as many
    bool narrow; // values are bytes, not 32-bit words
    bool in_place;
    bool guarded; // buffers end at a forbidden page, and those that are only read are read-only
    Fold fold;
    LayoutKind send_layout, receive_layout; // a reduction uses the first, with a user operation
    uint32_t seed;
    Invoke *invoke; // in place of shape_invoke
    Form form;      // if it is blocking, TEST_FORM may name another
} Call;

void call_check(Call call);

// The same in two steps, for a call that is not blocking. The caller completes the request.
typedef struct Trial Trial;
Trial *call_start(Call call, MPI_Request *request);
void call_finish(Trial *trial);

// Every selected collective once, with the other fields as given.
void call_check_each(Call call);
// The same at a short and a long size: what a topic runs to show that a communicator works.
void call_check_comm(MPI_Comm comm);

// Draws all but the communicator. Ranks with equal states draw matching calls.
Call call_draw(uint32_t *state, MPI_Comm comm, int most_values);

// How many checked calls this rank made as rank 0 of a communicator of two or more.
long call_tally(Collective collective, Form form);
