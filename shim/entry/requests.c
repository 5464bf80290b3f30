/* The calls by which a program starts, completes and frees a request. Unless it is a persistent
 * collective's, or there is to be a report, they cost one load. */
#include "shim/report/requests.h"

#include "shim/entry/entry.h"
#include "shim/route/background.h"

#if HAS_PERSISTENT
static int restart(MPI_Request *request) {
    uint64_t start = requests_are_followed() ? tally_begin() : 0;
    int result = background_restart(request);
    if (start && result == MPI_SUCCESS)
        requests_restart(*request, start);
    return result;
}

ENTRY(Start, (MPI_Request * request)) {
    return restart(request);
}

ENTRY(Startall, (int count, MPI_Request requests[])) {
    bool one_by_one = requests && count > 0 && requests_are_followed();
    for (int i = 0; requests && i < count; i++)
        one_by_one |= background_owns(requests[i]);
    int result = one_by_one ? MPI_SUCCESS : library.Startall(count, requests);
    for (int i = 0; one_by_one && result == MPI_SUCCESS && i < count; i++)
        result = restart(&requests[i]);
    return result;
}
#endif

#if HAS_NONBLOCKING
ENTRY(Request_free, (MPI_Request * request)) {
    if (request) {
        requests_forget(*request);
        background_forget(*request);
    }
    return library.Request_free(request);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own. */
#define COMPLETING(name, number, awaits_all, parameters, arguments)        \
    OUT_OF_LINE static int follow_##name parameters {                      \
        Completion completion = requests_enter(number, requests);          \
        if (awaits_all)                                                    \
            requests_wait_apart(&completion, number, requests);            \
        int result = library.name arguments;                               \
        requests_leave(&completion, requests);                             \
        return result;                                                     \
    }                                                                      \
    ENTRY(name, parameters) {                                              \
        return UNLIKELY(requests_are_followed()) ? follow_##name arguments \
                                                 : library.name arguments; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define SOME (int count, MPI_Request requests[], int *found, int indices[], MPI_Status statuses[])

COMPLETING(Wait, 1, false, (MPI_Request * requests, MPI_Status *status), (requests, status))
COMPLETING(Test, 1, false, (MPI_Request * requests, int *done, MPI_Status *status),
           (requests, done, status))
COMPLETING(Waitall, count, true, (int count, MPI_Request requests[], MPI_Status statuses[]),
           (count, requests, statuses))
COMPLETING(Testall, count, false,
           (int count, MPI_Request requests[], int *done, MPI_Status statuses[]),
           (count, requests, done, statuses))
COMPLETING(Waitany, count, false,
           (int count, MPI_Request requests[], int *index, MPI_Status *status),
           (count, requests, index, status))
COMPLETING(Testany, count, false,
           (int count, MPI_Request requests[], int *index, int *done, MPI_Status *status),
           (count, requests, index, done, status))
COMPLETING(Waitsome, count, false, SOME, (count, requests, found, indices, statuses))
COMPLETING(Testsome, count, false, SOME, (count, requests, found, indices, statuses))
#endif
