#include "shim/comm/introduction.h"

#include "shim/job/job.h"

enum { DIRECT_MAX_RANKS = 16 };

/* Unless a rank has threads in MPI, any two make their communicators in the same order. */
static int has_threads = true;

void introductions_start(void) {
    has_threads = job.threaded;
    library.Allreduce(MPI_IN_PLACE, &has_threads, 1, MPI_INT, MPI_LOR, job.comm);
}

bool introductions_may_go_directly(int ranks) {
    return !has_threads && ranks <= DIRECT_MAX_RANKS;
}

/* Between nodes, a message for each pair would open connections that the job may never need. */
static bool can_go_directly(const Communicator *state) {
    const Team *local = state->local.team, *remote = state->remote.team;
    if (!local || local->topology.nodes > 1)
        return false;
    if (remote &&
        (remote->topology.nodes > 1 || remote->topology.node->id != local->topology.node->id))
        return false;
    return introductions_may_go_directly(local->size + (remote ? remote->size : 0));
}

static int post_for(const Team *team, const Introduction *own, Introduction *all,
                    MPI_Request *requests) {
    int count = 0;
    for (int rank = 0; rank < team->size; rank++) {
        all[rank] = *own;
        if (rank == team->rank)
            continue;
        int peer = team->members[rank];
        job_require(PMPI_Isend(own, sizeof *own, MPI_BYTE, peer, TAG_INTRODUCTION, job.comm,
                               &requests[count++]));
        job_require(PMPI_Irecv(&all[rank], sizeof *own, MPI_BYTE, peer, TAG_INTRODUCTION, job.comm,
                               &requests[count++]));
    }
    return count;
}

/* One step, where the library's collectives take up to six. */
static void go_directly(const Communicator *state, const Introduction *own, Introduction *all,
                        int most) {
    MPI_Request requests[2 * DIRECT_MAX_RANKS];
    int count = post_for(state->local.team, own, all, requests);
    if (state->inter)
        count += post_for(state->remote.team, own, all + most, requests + count);
    for (int i = 0; i < count; i++)
        job_require(PMPI_Wait(&requests[i], MPI_STATUS_IGNORE));
}

/* An intercommunicator's allgather brings the other group's only; so each group then sends back
 * what it got. */
void introductions_exchange(const Communicator *state, MPI_Comm comm, bool in_constructor,
                            const Introduction *own, Introduction *all, int most) {
    if (in_constructor && can_go_directly(state)) {
        go_directly(state, own, all, most);
        return;
    }
    Introduction *heard = state->inter ? all + most : all;
    library.Allgather(own, sizeof *own, MPI_BYTE, heard, sizeof *own, MPI_BYTE, comm);
    if (state->inter)
        library.Allreduce(heard, all, most * (int)(sizeof *own / sizeof(int)), MPI_INT, MPI_BOR,
                          comm);
}
