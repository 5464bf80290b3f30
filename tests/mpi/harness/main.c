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
    long totals[COLLECTIVE_COUNT], part[COLLECTIVE_COUNT];
    for (int collective = 0; collective < COLLECTIVE_COUNT; collective++)
        totals[collective] = call_tally(collective);
    if (comm_rank(MPI_COMM_WORLD) != 0) {
        MPI_Send(totals, COLLECTIVE_COUNT, MPI_LONG, 0, TAG, MPI_COMM_WORLD);
        return;
    }
    for (int rank = 1; rank < comm_size(MPI_COMM_WORLD); rank++) {
        MPI_Recv(part, COLLECTIVE_COUNT, MPI_LONG, rank, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int collective = 0; collective < COLLECTIVE_COUNT; collective++)
            totals[collective] += part[collective];
    }
    for (int collective = 0; collective < COLLECTIVE_COUNT; collective++)
        printf("calls %s %ld\n", shapes[collective].name, totals[collective]);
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
