#include "tools/bench/timing.h"

/* Up to here, rewriting the input costs less than reading the clock around it would. */
enum { WHOLE_BATCH_BYTES = 1024, FEWEST_BATCHES = 3, MOST_CALLS = 1 << 24 };

static double time_whole_batch(Cell *cell, int calls) {
    double start = MPI_Wtime();
    for (int i = 0; i < calls; i++) {
        cell_prepare(cell);
        cell_call(cell);
    }
    return MPI_Wtime() - start;
}

static double time_each_call(Cell *cell, int calls) {
    bool isolate = cell->options->isolate;
    double total = 0;
    for (int i = 0; i < calls; i++) {
        cell_prepare(cell);
        if (isolate)
            world_start_together();
        double start = MPI_Wtime();
        cell_call(cell);
        double seconds = MPI_Wtime() - start;
        total += isolate ? world_maximum(seconds) : seconds;
        cell_finish(cell);
    }
    return total;
}

static double time_batch(Cell *cell, int calls) {
    const Options *options = cell->options;
    if (options->isolate)
        return time_each_call(cell, calls) / calls;
    bool whole = cell->bytes <= WHOLE_BATCH_BYTES && options->comm != COMM_FIRST;
    world_start_together();
    return world_maximum(whole ? time_whole_batch(cell, calls) : time_each_call(cell, calls)) /
           calls;
}

static double wall_seconds_of_batch(Cell *cell, int calls) {
    double start = MPI_Wtime();
    time_batch(cell, calls);
    return world_maximum(MPI_Wtime() - start);
}

/* Libraries set a communicator up over its first calls, and the shim then tries its strategies. A
 * cell that is too slow for all these calls gets its budget once more. */
static void warm_up(Cell *cell) {
    enum { WARM_UP_CALLS = 256, STEP_CALLS = 8 };
    double seconds = 0;
    for (int calls = 0; calls < WARM_UP_CALLS && seconds < cell->options->seconds;
         calls += STEP_CALLS)
        seconds += wall_seconds_of_batch(cell, calls ? STEP_CALLS : 1);
}

/* Sizes the batches to the budget. */
static void fit_budget(Timing *timing, Cell *cell) {
    double budget = cell->options->seconds, share = budget / timing->batches;
    int calls = 1, ranks = cell->group->size;
    double seconds = wall_seconds_of_batch(cell, calls);
    while (seconds < share / 3 && calls < MOST_CALLS) {
        calls *= 3;
        seconds = wall_seconds_of_batch(cell, calls);
    }
    timing->calls = (int)(calls * share / seconds) + 1;
    if (timing->calls > ranks)
        timing->calls -= timing->calls % ranks; /* each root equally often */
    int affordable = (int)(budget / (seconds / calls)) + 1;
    if (affordable < FEWEST_BATCHES)
        affordable = FEWEST_BATCHES;
    if (timing->batches > affordable)
        timing->batches = affordable;
}

void timing_measure(Timing *timing, Cell *cell) {
    timing->calls = cell->options->calls;
    timing->batches = cell->options->batches;
    if (!timing->calls) {
        warm_up(cell);
        fit_budget(timing, cell);
    }
    for (int batch = 0; batch < timing->batches; batch++) {
        cell_place(cell, batch);
        timing->seconds[batch] = time_batch(cell, timing->calls);
    }
}
