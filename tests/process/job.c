/* job [STEP...]: an MPI program that takes the steps in order. With none, it takes `work`.
 *
 *   work         the workload
 *   dup          later work uses a new copy of the world
 *   fork         every rank forks a child, which leaves through exit()
 *   undumpable   rank 1 closes its memory to other processes, as one that holds secrets does
 *   kill, abort  the last rank dies of SIGKILL, or calls MPI_Abort(42), while the others wait
 *   run:COMMAND  rank 0 runs a shell command, which must succeed */
#include "tests/process/workload.h"

#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static MPI_Comm comm = MPI_COMM_WORLD;

static void fork_child(void) {
    pid_t child = fork();
    if (child == 0)
        exit(EXIT_SUCCESS);
    int status = -1;
    waitpid(child, &status, 0);
    workload_require(status == 0, "the child failed");
}

static void end_job(bool by_signal) {
    if (workload_rank() == workload_ranks() - 1) {
        if (by_signal)
            raise(SIGKILL);
        MPI_Abort(MPI_COMM_WORLD, 42);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    workload_require(false, "a barrier ended without the dead rank");
}

// The others go on only once rank 0 has run it.
static void run_command(const char *command) {
    if (workload_rank() != 0) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return;
    }
    workload_require(system(command) == 0, command);
    for (int rank = 1; rank < workload_ranks(); rank++)
        MPI_Send(NULL, 0, MPI_INT, rank, 0, MPI_COMM_WORLD);
}

static void take_step(const char *step) {
    if (strcmp(step, "work") == 0)
        workload_run(comm);
    else if (strcmp(step, "dup") == 0)
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    else if (strcmp(step, "fork") == 0)
        fork_child();
    else if (strcmp(step, "undumpable") == 0)
        prctl(PR_SET_DUMPABLE, workload_rank() != 1);
    else if (strcmp(step, "kill") == 0 || strcmp(step, "abort") == 0)
        end_job(strcmp(step, "kill") == 0);
    else if (strncmp(step, "run:", 4) == 0)
        run_command(step + 4);
    else
        workload_require(false, "unknown step");
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc == 1)
        workload_run(comm);
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
