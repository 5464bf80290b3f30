// Threads that mix drawn collectives with messages, make and free communicators and types in the
// middle of both, and are held up at random. Needs TEST_THREADS=1; TEST_SEED and TEST_CALLS choose.
#include "tests/mpi/harness/call.h"

#include <pthread.h>
#include <unistd.h>

enum { MOST_WORDS = 40000 };

// A message to the next rank and one from the rank before, which stay pending over several calls.
typedef struct {
    MPI_Request requests[2];
    int count;
    uint32_t key;
    uint32_t out[2 * MOST_WORDS], in[MOST_WORDS];
} Traffic;

typedef struct {
    pthread_t thread;
    MPI_Comm parent;
    uint32_t shared, own; // draws that all ranks make alike, and this rank's
    Traffic traffic;
} Worker;

static void traffic_start(Traffic *traffic, MPI_Comm comm, uint32_t *shared) {
    int rank = comm_rank(comm), size = comm_size(comm);
    traffic->count = 1 + draw(shared, MOST_WORDS >> draw(shared, 12));
    traffic->key = mix(*shared, (rank + size - 1) % size);
    for (int index = 0; index < traffic->count; index++)
        traffic->out[2L * index] = mix(mix(*shared, rank), index);
    MPI_Datatype type;
    MPI_Type_vector(traffic->count, 1, 2, MPI_UINT32_T, &type);
    MPI_Type_commit(&type);
    MPI_Irecv(traffic->in, traffic->count, MPI_UINT32_T, MPI_ANY_SOURCE, MPI_ANY_TAG, comm,
              &traffic->requests[0]);
    MPI_Isend(traffic->out, 1, type, (rank + 1) % size, 0, comm, &traffic->requests[1]);
    MPI_Type_free(&type);
}

static void traffic_check(Traffic *traffic) {
    MPI_Wait(&traffic->requests[0], MPI_STATUS_IGNORE);
    for (int index = 0; index < traffic->count; index++)
        CHECK(traffic->in[index] == mix(traffic->key, index), "word %d of a message is wrong",
              index);
}

// Each rank waits for its message at a call of its own, while its sender is wherever it may be.
static void episode_run(Worker *worker, MPI_Comm *child) {
    int calls = 1 + draw(&worker->shared, 12), waits_at = draw(&worker->own, calls);
    traffic_start(&worker->traffic, worker->parent, &worker->shared);
    for (int turn = 0; turn < calls; turn++) {
        if (draw(&worker->own, 40) == 0)
            usleep(draw(&worker->own, 2000));
        if (turn == waits_at)
            traffic_check(&worker->traffic);
        uint32_t state = draw(&worker->shared, 1 << 30);
        MPI_Comm comm = draw(&worker->shared, 2) ? *child : worker->parent;
        call_check(call_draw(&state, comm, draw(&worker->shared, 8) ? 512 : 65536));
        if (draw(&worker->shared, 20) == 0) {
            MPI_Comm_free(child);
            *child = comm_split(worker->parent, draw(&worker->own, 4) == 0, draw(&worker->own, 9));
        }
    }
    MPI_Wait(&worker->traffic.requests[1], MPI_STATUS_IGNORE);
}

static void *worker_run(void *argument) {
    Worker *worker = argument;
    MPI_Comm child = comm_shuffle(worker->parent, worker->shared);
    for (long episode = harness_setting("TEST_CALLS", 1200) / 6; episode > 0; episode--)
        episode_run(worker, &child);
    MPI_Comm_free(&child);
    return NULL;
}

TOPIC(mixture) {
    static Worker workers[2];
    for (int index = 0; index < COUNT_OF(workers); index++) {
        Worker *worker = &workers[index];
        worker->shared = mix(harness_setting("TEST_SEED", 1), index);
        worker->own = mix(worker->shared, comm_rank(MPI_COMM_WORLD));
        MPI_Comm_dup(MPI_COMM_WORLD, &worker->parent);
        CHECK(pthread_create(&worker->thread, NULL, worker_run, worker) == 0, "no thread");
    }
    for (int index = 0; index < COUNT_OF(workers); index++) {
        pthread_join(workers[index].thread, NULL);
        MPI_Comm_free(&workers[index].parent);
    }
}
