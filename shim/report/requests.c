#include "shim/report/requests.h"

#include "base/lock.h"

#include <stdlib.h>

enum { CHAIN_BITS = 10 };

struct Followed {
    MPI_Request handle;
    Account account;
    int index; /* among the handles of the call that has taken it */
    Followed *next;
};

atomic_int requests_followed;
static Lock lock;
static Followed *chains[1 << CHAIN_BITS];

static void put(Followed *request) {
    lock_take(&lock);
    Followed **chain = &chains[HANDLE_HASH(request->handle, CHAIN_BITS)];
    request->next = *chain;
    *chain = request;
    lock_give(&lock);
}

/* A request is out of the table while the library has it, since another thread may get its handle
 * as soon as it is complete. */
static Followed *take(MPI_Request handle) {
    lock_take(&lock);
    Followed **link = &chains[HANDLE_HASH(handle, CHAIN_BITS)];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    Followed *request = *link;
    if (request)
        *link = request->next;
    lock_give(&lock);
    return request;
}

static void finish(Followed *request, uint64_t from, uint64_t to) {
    tally_step(&request->account, from, to, STEP_ENDS);
    free(request);
    requests_followed--;
}

void requests_forget(MPI_Request handle) {
    Followed *request = requests_are_followed() ? take(handle) : NULL;
    if (request)
        finish(request, 0, 0);
}

void requests_follow(Communicator *state, const Call *call, const Outcome *outcome,
                     uint64_t start) {
    requests_forget(*call->request);
    Followed *request = reallocate(NULL, 1, sizeof *request);
    request->handle = *call->request;
    request->account = tally_open(state, call, outcome, start);
    requests_followed++;
    put(request);
}

void requests_restart(MPI_Request handle, uint64_t start) {
    Followed *request = take(handle);
    if (!request)
        return;
    tally_step(&request->account, start, clocks_ticks(), STEP_BEGINS);
    put(request);
}

Completion requests_enter(int count, const MPI_Request *handles) {
    Completion completion = {0};
    for (int index = 0; handles && index < count; index++) {
        Followed *request = take(handles[index]);
        if (!request)
            continue;
        request->index = index;
        request->next = completion.first;
        completion.first = request;
        completion.count++;
    }
    completion.start = completion.first ? clocks_ticks() : 0;
    return completion;
}

void requests_wait_apart(Completion *completion, int count, const MPI_Request *handles) {
    int active = 0;
    for (int index = 0; completion->first && index < count; index++)
        active += handles[index] != MPI_REQUEST_NULL;
    if (active == completion->count)
        return;
    for (const Followed *request = completion->first; request; request = request->next) {
        MPI_Status status;
        int is_complete = false, error = MPI_SUCCESS;
        while (!is_complete && error == MPI_SUCCESS)
            error = PMPI_Request_get_status(request->handle, &is_complete, &status);
    }
    completion->end = clocks_ticks();
}

/* Collectives that are awaited together share the time. */
void requests_leave(const Completion *completion, const MPI_Request *handles) {
    if (!completion->first)
        return;
    uint64_t end = completion->end ? completion->end : clocks_ticks();
    uint64_t ticks = end > completion->start ? end - completion->start : 0;
    uint64_t from = end - ticks / completion->count;
    for (Followed *request = completion->first, *next; request; request = next) {
        next = request->next;
        if (handles[request->index] == MPI_REQUEST_NULL) {
            finish(request, from, end);
        } else {
            tally_step(&request->account, from, end, STEP_GOES_ON);
            put(request);
        }
    }
}
