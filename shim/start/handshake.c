#include "shim/start/handshake.h"

#include "shim/job/job.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

/* Ranks with different versions would not understand each other either. */
static const char GREETING[32] = "collshim " COLLSHIM_VERSION;

/* Every rank waits for its children, and then for its parent. The deeper a rank, the sooner it
 * gives up on a child, and no rank gives up on a parent before that. So the first to speak is
 * next to a rank that is at fault, and the job ends before the others do. */
enum { DEGREE = 64, STAGGER_SECONDS = 1 };

static void give_up(int peer, const char *symptom) {
    job_fail("rank %d %s: it lacks the shim, or has another version. Check that "
             "LD_PRELOAD reaches every rank and that the file exists on every node; "
             "COLLSHIM_TIMEOUT sets the deadline",
             peer, symptom);
}

static void complete(MPI_Request *request, int peer, double deadline) {
    double eager_until = PMPI_Wtime() + 0.1;
    for (int done; library.Test(request, &done, MPI_STATUS_IGNORE), !done;) {
        double now = PMPI_Wtime();
        if (now > deadline)
            give_up(peer, "did not answer at start-up");
        now < eager_until ? sched_yield() : usleep(1000);
    }
}

static void greet(int peer, double deadline) {
    MPI_Request request;
    PMPI_Isend(GREETING, sizeof GREETING, MPI_BYTE, peer, job.tag_limit, MPI_COMM_WORLD, &request);
    complete(&request, peer, deadline);
}

static void await_greeting(int peer, double deadline) {
    char heard[sizeof GREETING] = {0};
    MPI_Request request;
    PMPI_Irecv(heard, sizeof heard, MPI_BYTE, peer, job.tag_limit, MPI_COMM_WORLD, &request);
    complete(&request, peer, deadline);
    if (memcmp(heard, GREETING, sizeof heard) != 0)
        give_up(peer, "gave a strange answer at start-up");
}

void handshake_run(void) {
    int seconds, depth = 0;
    Problem reported_by_rank_0;
    settings_timeout(environ, &seconds, &reported_by_rank_0);
    for (int rank = job.rank; rank > 0; rank = (rank - 1) / DEGREE)
        depth++;
    int height = 0;
    for (long rank = job.ranks - 1; rank > 0; rank = (rank - 1) / DEGREE)
        height++;
    double deadline = PMPI_Wtime() + seconds;
    long first = (long)job.rank * DEGREE + 1, end = first + DEGREE;
    end = end < job.ranks ? end : job.ranks;

    for (long child = first; child < end; child++)
        await_greeting((int)child, deadline + STAGGER_SECONDS * (height - 1 - depth));
    if (job.rank > 0) {
        /* Of the children of a missing parent, the first speaks for all. */
        int parent = (job.rank - 1) / DEGREE, later = job.rank != parent * DEGREE + 1;
        deadline += STAGGER_SECONDS * (height + depth + 2 * later);
        greet(parent, deadline);
        await_greeting(parent, deadline);
    }
    for (long child = first; child < end; child++)
        greet((int)child, deadline + STAGGER_SECONDS * 2 * height);
}
