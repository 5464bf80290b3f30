// mpi-topics NAME...: runs the topics in turn, then prints how many calls the harness made.
// TEST_THREADS=1 asks for MPI_THREAD_MULTIPLE.
#include "tests/mpi/harness/call.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*run)(void);
} Topic;

static Topic topics[128];
static int topic_count;

void topic_enlist(const char *name, void (*run)(void)) {
    CHECK(topic_count < COUNT_OF(topics), "too many topics");
    topics[topic_count++] = (Topic){name, run};
}

static void topic_run(const char *name) {
    int index = 0;
    while (index < topic_count && strcmp(topics[index].name, name) != 0)
        index++;
    CHECK(index < topic_count, "there is no topic '%s'", name);
    topics[index].run();
}

static void tally_print(void) {
    enum { TAG = 9999 };
    enum { CALLS = FORM_COUNT * COLLECTIVE_COUNT };
    long totals[CALLS], part[CALLS];
    for (int call = 0; call < CALLS; call++)
        totals[call] = call_tally(call / FORM_COUNT, call % FORM_COUNT);
    if (comm_rank(MPI_COMM_WORLD) != 0) {
        MPI_Send(totals, CALLS, MPI_LONG, 0, TAG, MPI_COMM_WORLD);
        return;
    }
    for (int rank = 1; rank < comm_size(MPI_COMM_WORLD); rank++) {
        MPI_Recv(part, CALLS, MPI_LONG, rank, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int call = 0; call < CALLS; call++)
            totals[call] += part[call];
    }
    for (int call = 0; call < CALLS; call++)
        printf("calls %s%s%s %ld\n", call % FORM_COUNT == FORM_NONBLOCKING ? "i" : "",
               shapes[call / FORM_COUNT].name, call % FORM_COUNT == FORM_PERSISTENT ? "_init" : "",
               totals[call]);
}

int main(int argc, char **argv) {
    int wanted = harness_setting("TEST_THREADS", 0) ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    int provided;
    MPI_Init_thread(&argc, &argv, wanted, &provided);
    CHECK(provided >= wanted, "thread level %d is below %d", provided, wanted);
    for (int index = 1; index < argc; index++)
        topic_run(argv[index]);
    tally_print();
    MPI_Finalize();
    return 0;
}
