#include "shim/engine/watchdog.h"

#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"
#include "policies/segments.h"
#include "shim/job/job.h"

enum { RECORDS = 4096, WAY_BITS = 12, CLAIMS_AT_ONCE = 16 };

/* A record, or a stalled rank's claim of what its peer's record should be: the peer's range of tags
 * and the call's number, and in the low bits the way. */
static _Atomic uint64_t records[RECORDS];

static Lock lock;
static struct {
    MPI_Request request;
    uint64_t claim;
} outgoing[CLAIMS_AT_ONCE];
static int outgoing_count;

static uint64_t key_of(int tag_base, uint32_t call) {
    return (uint64_t)(tag_base / TAGS_IN_RANGE) << 32 | call;
}

static _Atomic uint64_t *record_of(uint64_t key) {
    return &records[(key + (key >> 32) * 97) % RECORDS];
}

void watchdog_record(Communicator *state, uint64_t way) {
    uint64_t key = key_of(state->tags.base, ++state->tags.calls);
    atomic_store_explicit(record_of(key), key << WAY_BITS | way % ONLY(WAY_BITS),
                          memory_order_relaxed);
}

static const char ADVICE[] = "they disagree on the collective, its root or its length, or one of "
                             "them skipped a call. COLLSHIM_VERIFY=1 names the first difference";

void watchdog_fail(Collective collective, int peer) {
    job_fail("rank %d waits in a %s for rank %d, but %s", job.rank, collective_name(collective),
             peer, ADVICE);
}

void watchdog_fail_retry(Collective collective) {
    job_fail(
        "rank %d had bad arguments in a %s that its peers went ahead with, and now calls another "
        "like it; there is no telling which of theirs it means to join",
        job.rank, collective_name(collective));
}

static void take_claims(void) {
    for (;;) {
        int found;
        MPI_Status status;
        library.Iprobe(MPI_ANY_SOURCE, TAG_CLAIM, job.comm, &found, &status);
        if (!found)
            return;
        uint64_t claim;
        PMPI_Recv(&claim, 1, MPI_UINT64_T, status.MPI_SOURCE, TAG_CLAIM, job.comm,
                  MPI_STATUS_IGNORE);
        uint64_t record = atomic_load_explicit(record_of(claim >> WAY_BITS), memory_order_relaxed);
        if (record != claim && record >> WAY_BITS == claim >> WAY_BITS)
            job_fail("rank %d waits in a collective for rank %d, but %s", status.MPI_SOURCE,
                     job.rank, ADVICE);
    }
}

void watchdog_listen(void) {
    if (job.topology.nodes == 1 || !lock_try(&lock))
        return;
    take_claims();
    lock_give(&lock);
}

/* A place for a claim: an unused one, or one whose claim has been taken. -1 if there is none. */
static int find_place(void) {
    for (int place = 0, done; place < outgoing_count; place++) {
        library.Test(&outgoing[place].request, &done, MPI_STATUS_IGNORE);
        if (done)
            return place;
    }
    return outgoing_count < CLAIMS_AT_ONCE ? outgoing_count++ : -1;
}

/* The send is synchronous, so that claims cannot pile up at a peer that never stalls. */
static void claim(const Communicator *state, int peer) {
    uint64_t own = *record_of(key_of(state->tags.base, state->tags.calls));
    if (own >> WAY_BITS != key_of(state->tags.base, state->tags.calls) || !lock_try(&lock))
        return;
    int place = find_place();
    if (place >= 0) {
        outgoing[place].claim = key_of(state->local.tag_bases[peer], state->tags.calls)
                                    << WAY_BITS |
                                own % ONLY(WAY_BITS);
        PMPI_Issend(&outgoing[place].claim, 1, MPI_UINT64_T, state->local.team->members[peer],
                    TAG_CLAIM, job.comm, &outgoing[place].request);
    }
    lock_give(&lock);
}

/* Whether a message from the peer is waiting that this call would never receive. */
static bool has_stray_message(const Wire *wire, int source) {
    int found = false;
    for (int slot = wire->slots; !found && slot < PLAN_TAGS; slot++)
        library.Iprobe(source, wire->own_base + (wire->shift + slot) % PLAN_TAGS, job.comm, &found,
                       MPI_STATUS_IGNORE);
    return found;
}

/* A peer's messages come in order, so a stray one means that the peer has sent all that it will for
 * this call. A receive that has matched and is only slow cannot be cancelled. */
static bool cancel_if_unmatched(MPI_Request *request) {
    int done, cancelled = false;
    MPI_Status status;
    PMPI_Cancel(request);
    PMPI_Request_get_status(*request, &done, &status);
    if (done)
        PMPI_Test_cancelled(&status, &cancelled);
    return cancelled;
}

void watchdog_examine(const Communicator *state, Wire *wire, Collective collective, bool recorded) {
    int request = 0;
    while (request < wire->count && wire->sources[request] < 0)
        request++;
    if (request == wire->count)
        return;
    int peer = wire->sources[request], source = wire->side->team->members[peer];
    if (recorded)
        claim(state, peer);
    if (has_stray_message(wire, source) && cancel_if_unmatched(&wire->requests[request]))
        watchdog_fail(collective, source);
}

#ifdef COLLSHIM_SIMULATED
void watchdog_stop(void) {
}
#else
static void listen_until(MPI_Request *request) {
    for (int done = false; !done; sched_yield()) {
        take_claims();
        library.Test(request, &done, MPI_STATUS_IGNORE);
    }
}

void watchdog_stop(void) {
    if (job.topology.nodes == 1 || (job.obstacles & ONLY(OBSTACLE_FAULT_TOLERANCE)))
        return;
    for (int place = 0; place < outgoing_count; place++)
        listen_until(&outgoing[place].request);
    MPI_Request all_have_come;
    PMPI_Ibarrier(job.comm, &all_have_come);
    listen_until(&all_have_come);
}
#endif
