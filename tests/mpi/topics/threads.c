// Threads that call collectives at once, each on its own communicators. Needs TEST_THREADS=1.
#include "tests/mpi/harness/call.h"

#include <pthread.h>

typedef struct {
    pthread_t thread;
    MPI_Comm comm;
    uint32_t state;
} Worker;

static void *worker_run(void *argument) {
    Worker *worker = argument;
    long calls = harness_setting("TEST_CALLS", 400);
    for (int round = 0; round < 4; round++) {
        MPI_Comm child = comm_shuffle(worker->comm, round);
        for (long turn = 0; turn < calls / 4; turn++)
            call_check(call_draw(&worker->state, turn % 2 ? child : worker->comm,
                                 turn % 16 ? 256 : 65536));
        MPI_Comm_free(&child);
    }
    return NULL;
}

TOPIC(threads) {
    Worker workers[3];
    for (int index = 0; index < COUNT_OF(workers); index++) {
        workers[index].state = index;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[index].comm);
    }
    // Twice, so that each communicator also passes from one thread to another.
    for (int generation = 0; generation < 2; generation++) {
        for (Worker *worker = workers; worker < workers + COUNT_OF(workers); worker++)
            CHECK(pthread_create(&worker->thread, NULL, worker_run, worker) == 0, "no thread");
        call_check_comm(MPI_COMM_WORLD);
        for (int index = 0; index < COUNT_OF(workers); index++)
            pthread_join(workers[index].thread, NULL);
    }
    for (int index = 0; index < COUNT_OF(workers); index++)
        MPI_Comm_free(&workers[index].comm);
}
