#include "shim/route/background.h"

#include "base/lock.h"
#include "shim/comm/link.h"
#include "shim/comm/states.h"
#include "shim/engine/queue.h"
#include "shim/report/requests.h"
#include "shim/route/choose.h"
#include "shim/route/perform.h"
#include "shim/route/shortcut.h"
#include "shim/route/verify.h"

#include <stdlib.h>

/* A nonblocking call is a generalized request. Those cannot be persistent, so a persistent call is
 * a persistent receive from this rank itself, which an empty message ends. */
typedef struct Request {
    Pending pending; /* first, so that it leads back to the rest */
    MPI_Request handle;
    Call call; /* its arrays and handles last only while it is being started */
    Outcome outcome;
    Expectation *expected;
    Blocks first_send; /* which an operation may change */
    bool is_brief;
    Brief brief;
    struct Request *next_spare;
    UT_hash_handle hh;
} Request;

enum { MOST_SPARES = 16, HINT_BITS = 12 };

static Lock lock;
static Request *spares, *persistent;
static int spare_count;
/* How many persistent collectives hash to each place, which spares other requests the lock. */
static atomic_uint hints[1 << HINT_BITS];

static Request *request_create(const Call *call, Communicator *state) {
    lock_take(&lock);
    Request *request = spares;
    if (request) {
        spares = request->next_spare;
        spare_count--;
    }
    lock_give(&lock);
    if (!request)
        request = reallocate(NULL, 1, sizeof *request);
    request->call = *call;
    request->outcome = (Outcome){.strategy = STRATEGY_NATIVE};
    request->expected = NULL;
    request->pending.operation.state = state;
    request->pending.operation.recorded = false;
    return request;
}

static void request_free(Request *request) {
    operands_release(&request->pending.operation.operands);
    lock_take(&lock);
    bool is_kept = spare_count < MOST_SPARES;
    if (is_kept) {
        request->next_spare = spares;
        spares = request;
        spare_count++;
    }
    lock_give(&lock);
    if (!is_kept)
        free(request);
}

/* Returns whether the shim takes the call. */
static bool request_choose(Request *request) {
    Operation *operation = &request->pending.operation;
    bool good = perform_read(operation, &request->call);
    operation->choice = choose_at_start(operation->state, &request->call,
                                        good ? &operation->operands : NULL, &request->outcome);
    request->outcome.bytes = good ? tally_bytes(&operation->operands) : 0;
    return good && operation->choice->strategy != STRATEGY_NATIVE;
}

static void verify_if_asked(Request *request) {
    Pending *pending = &request->pending;
    if (job.options.verify)
        request->expected =
            verify_begin(pending->operation.state, &request->call, &pending->operation.operands);
    pending->gates = request->expected ? verify_requests(request->expected) : NULL;
}

static void conclude(Request *request) {
    const Pending *pending = &request->pending;
    if (request->expected)
        verify_end(request->expected, pending->operation.choice, pending->operation.error);
    request->expected = NULL;
}

static int query(void *request, MPI_Status *status) {
    PMPI_Status_set_elements(status, MPI_BYTE, 0);
    PMPI_Status_set_cancelled(status, false);
    status->MPI_SOURCE = MPI_ANY_SOURCE;
    status->MPI_TAG = MPI_ANY_TAG;
    return status->MPI_ERROR = ((Request *)request)->pending.operation.error;
}

static int release(void *request) {
    request_free(request);
    return MPI_SUCCESS;
}

static int refuse_to_cancel(void *request, int is_complete) {
    (void)request, (void)is_complete;
    return MPI_SUCCESS;
}

static void open_handle(Pending *pending) {
    Request *request = (Request *)pending;
    job_require(PMPI_Grequest_start(query, release, refuse_to_cancel, request, &request->handle));
    *request->call.request = request->handle;
}

static void complete_handle(Pending *pending) {
    conclude((Request *)pending);
    PMPI_Grequest_complete(((Request *)pending)->handle);
}

/* The state for a call that the shim could take, or NULL. */
static Communicator *find_state(const Call *call) {
    Communicator *state = state_find(call->comm);
    if (state && !state->surveyed)
        link_survey(state, call->comm);
    return state;
}

static int hand_over(Request *request, Communicator *state, const Call *call, uint64_t start) {
    Outcome outcome = request ? request->outcome : (Outcome){.strategy = STRATEGY_NATIVE};
    if (request)
        request_free(request);
    int result = call_native(call);
    if (start && result == MPI_SUCCESS)
        requests_follow(state, call, &outcome, start);
    return result;
}

/* If the library refuses this rank's arguments, its peers have still gone ahead. */
static int start_natively(Request *request, Communicator *state, const Call *call, uint64_t start) {
    bool is_skipped =
        request && job.has_hook && hook_may_serve(call->collective) && !state->starts_natively;
    int result = hand_over(request, state, call, start);
    if (result != MPI_SUCCESS && is_skipped) {
        queue_drain(state);
        perform_skip(state, call);
    }
    return result;
}

static bool could_take(const Communicator *state, const Call *call) {
    return state && !state->inter && call->request && (job.has_hook || job.options.report);
}

int background_end_at_once(MPI_Request *request) {
    return PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, job.comm, request);
}

OUT_OF_LINE int background_start(const Call *call, uint64_t start) {
    Communicator *state = find_state(call);
    Request *request = could_take(state, call) ? request_create(call, state) : NULL;
    if (!request || !request_choose(request))
        return start_natively(request, state, call, start);
    Pending *pending = &request->pending;
    operands_detach(&pending->operation.operands, state->size);
    pending->on_leaving = open_handle;
    pending->on_end = complete_handle;
    verify_if_asked(request);
    bool is_over = queue_add(pending);
    if (is_over && pending->operation.error != MPI_SUCCESS) {
        open_handle(pending);
        complete_handle(pending);
        is_over = false;
    }
    if (start)
        (is_over ? tally_collective : requests_follow)(state, call, &request->outcome, start);
    if (!is_over)
        return MPI_SUCCESS;
    conclude(request);
    request_free(request);
    return background_end_at_once(call->request);
}

static atomic_uint *hint_of(MPI_Request handle) {
    return &hints[HANDLE_HASH(handle, HINT_BITS)];
}

static int own_tag(const Request *request) {
    return request->pending.operation.state->tags.base + TAG_MEETING;
}

/* A receive has no way to bring another error. */
static void end_turn(Pending *pending) {
    Request *request = (Request *)pending;
    job_require(pending->operation.error);
    conclude(request);
    /* Its receive is posted, so this does not wait. */
    job_require(PMPI_Send(NULL, 0, MPI_BYTE, job.rank, own_tag(request), job.comm));
}

static bool could_persist(const Communicator *state, const Call *call) {
    return job.has_hook && hook_may_serve(call->collective) && state->local.team &&
           !job.obstacles &&
           !collective_in(call->collective,
                          menu_always(&state->local.team->menus[FORM_PERSISTENT], STRATEGY_NATIVE,
                                      0,
                                      job.options.reproducible ? ONLY(OBSTACLE_REPRODUCIBLE) : 0));
}

/* Ranks may start their persistent requests in different orders, so each has a link of its own. */
OUT_OF_LINE int background_init(const Call *call) {
    uint64_t start = tally_begin();
    Communicator *shared = find_state(call);
    if (!could_take(shared, call))
        return hand_over(NULL, shared, call, start);
    bool is_private = could_persist(shared, call);
    Communicator *state = is_private ? state_create_private(shared, call->comm) : shared;
    Request *request = request_create(call, state);
    if (!request_choose(request) || !is_private) {
        int result = hand_over(request, shared, call, start);
        if (is_private)
            state_retire(state);
        return result;
    }
    operands_detach(&request->pending.operation.operands, state->size);
    request->first_send = request->pending.operation.operands.send;
    request->is_brief = state->starts_briefly && !collective_has(call->collective, VARIED) &&
                        shortcut_read(&request->brief, state, call);
    request->pending.on_leaving = NULL;
    request->pending.on_end = end_turn;
    if (job.options.verify)
        library.Comm_dup(call->comm, &request->call.comm);
    job_require(
        PMPI_Recv_init(NULL, 0, MPI_BYTE, job.rank, own_tag(request), job.comm, &request->handle));
    lock_take(&lock);
    HASH_ADD(hh, persistent, handle, sizeof(MPI_Request), request);
    lock_give(&lock);
    ++*hint_of(request->handle);
    *call->request = request->handle;
    if (start)
        requests_follow(shared, call, &request->outcome, start);
    return MPI_SUCCESS;
}

static Request *find_persistent(MPI_Request handle, bool takes_it_out) {
    if (LIKELY(!atomic_load_explicit(hint_of(handle), memory_order_relaxed)))
        return NULL;
    Request *request;
    lock_take(&lock);
    HASH_FIND(hh, persistent, &handle, sizeof(MPI_Request), request);
    if (request && takes_it_out)
        HASH_DEL(persistent, request);
    lock_give(&lock);
    return request;
}

bool background_owns(MPI_Request handle) {
    return find_persistent(handle, false) != NULL;
}

int background_restart(MPI_Request *handle) {
    Request *request = handle ? find_persistent(*handle, false) : NULL;
    if (!request)
        return library.Start(handle);
    Pending *pending = &request->pending;
    Communicator *state = pending->operation.state;
    /* Another thread may have ended the last turn, and not yet have said so. */
    if (communicator_has_pending(state))
        queue_drain(state);
    bool is_over = request->is_brief && shortcut_try(request->brief, state->channel);
    job_require(library.Start(handle));
    pending->operation.operands.send = request->first_send;
    pending->operation.error = MPI_SUCCESS;
    verify_if_asked(request);
    if (is_over || queue_add(pending))
        end_turn(pending);
    return MPI_SUCCESS;
}

void background_forget(MPI_Request handle) {
    Request *request = find_persistent(handle, true);
    if (!request)
        return;
    --*hint_of(handle);
    Communicator *state = request->pending.operation.state;
    if (communicator_has_pending(state))
        queue_drain(state);
    if (job.options.verify)
        library.Comm_free(&request->call.comm);
    request_free(request);
    state_retire(state);
}
