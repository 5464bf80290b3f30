// Thousands of drawn calls back to back, on overlapping communicators, with ranks held up at
// random. TEST_SEED and TEST_CALLS choose the series.
#include "tests/mpi/harness/call.h"

#include <unistd.h>

TOPIC(random) {
    uint32_t state = harness_setting("TEST_SEED", 1);
    int rank = comm_rank(MPI_COMM_WORLD);
    uint32_t own = mix(state, rank);
    MPI_Comm comms[6] = {MPI_COMM_WORLD};
    for (int index = 1; index < COUNT_OF(comms); index++)
        comms[index] = comm_shuffle(MPI_COMM_WORLD, state + index);

    for (long turn = harness_setting("TEST_CALLS", 2000); turn > 0; turn--) {
        int index = draw(&state, COUNT_OF(comms));
        if (index > 0 && draw(&state, 30) == 0) {
            int color = draw(&own, 1 + draw(&state, 3));
            MPI_Comm_free(&comms[index]);
            comms[index] = comm_split(MPI_COMM_WORLD, color, draw(&own, 100));
        }
        if (draw(&own, 100) == 0)
            usleep(draw(&own, 500));
        // The parts of a split use up different numbers of draws, so each call has its own state.
        uint32_t call_state = draw(&state, 1 << 30);
        call_check(call_draw(&call_state, comms[index], draw(&state, 8) ? 2048 : 65536));
    }
    for (int index = 1; index < COUNT_OF(comms); index++)
        MPI_Comm_free(&comms[index]);
}
