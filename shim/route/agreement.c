#include "shim/route/agreement.h"

#include "base/memory.h"
#include "shim/call/messages.h"
#include "shim/job/job.h"

#include <stdlib.h>

typedef struct {
    int64_t collective, root;
    int64_t bytes; /* -1 if the arguments are bad */
    int64_t world_rank;
} Intent;

typedef struct {
    char text[160];
} Phrase;

static Phrase phrase_of(const Intent *intent, int rank) {
    Phrase phrase;
    int length = snprintf(phrase.text, sizeof phrase.text, "rank %d (world rank %d) calls %s", rank,
                          (int)intent->world_rank, collective_name(intent->collective));
    if (collective_in(intent->collective, ROOTED))
        length += snprintf(phrase.text + length, sizeof phrase.text - length, " with root %d",
                           (int)intent->root);
    if (intent->bytes >= 0 && !collective_has(intent->collective, LOCAL_SIZES | NO_DATA))
        snprintf(phrase.text + length, sizeof phrase.text - length, " for %lld bytes",
                 (long long)intent->bytes);
    return phrase;
}

static bool differ(const Intent *a, const Intent *b) {
    bool are_good = a->bytes >= 0 && b->bytes >= 0;
    return a->collective != b->collective ||
           (are_good && (a->root != b->root || a->bytes != b->bytes));
}

/* One rank speaks, and the others wait for it to end the job. */
static void await_end(MPI_Comm comm) {
    library.Barrier(comm);
}

/* In the v-forms, only the two ranks of a message know its length. */
static void check_pairs(const Communicator *state, MPI_Comm comm, const Operands *operands) {
    uint64_t *sent = allocate(2 * (size_t)state->size, sizeof *sent), *coming = sent + state->size;
    for (int peer = 0; peer < state->size; peer++)
        sent[peer] = operands_bytes_to(operands, peer);
    library.Alltoall(sent, 1, MPI_UINT64_T, coming, 1, MPI_UINT64_T, comm);
    int source = 0;
    while (source < state->size && ((source == state->rank && operands->in_place) ||
                                    coming[source] == operands_bytes_from(operands, source)))
        source++;
    int speaker = source < state->size ? state->rank : state->size;
    library.Allreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, comm);
    if (speaker == state->rank)
        job_fail(
            "verification failed: in %s, rank %d sends %llu bytes, but rank %d (world rank %d) "
            "expects %zu",
            collective_name(operands->collective), source, (unsigned long long)coming[source],
            state->rank, job.rank, operands_bytes_from(operands, source));
    if (speaker < state->size)
        await_end(comm);
    free(sent);
}

void agreement_check(const Communicator *state, const Call *call, const Operands *operands) {
    if (job.obstacles & ONLY(OBSTACLE_FAULT_TOLERANCE) || !state->local.team)
        return;
    Intent own = {call->collective, call->root, operands ? (int64_t)operands->bytes : -1, job.rank};
    Intent *all = allocate(state->size, sizeof *all);
    library.Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, call->comm);
    bool all_good = true;
    for (int rank = 0; rank < state->size; rank++) {
        if (differ(&all[0], &all[rank]) && state->rank == 0)
            job_fail("verification failed: %s, but %s", phrase_of(&all[0], 0).text,
                     phrase_of(&all[rank], rank).text);
        if (differ(&all[0], &all[rank]))
            await_end(call->comm);
        all_good &= all[rank].bytes >= 0;
    }
    free(all);
    if (all_good && operands && collective_has(call->collective, VARIED) &&
        !collective_has(call->collective, REDUCES | NEIGHBORS))
        check_pairs(state, call->comm, operands);
}
