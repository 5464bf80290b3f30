/* The calls by which a program starts and frees a persistent collective. */
#include "shim/entry/entry.h"
#include "shim/route/background.h"

#if HAS_PERSISTENT
ENTRY(Start, (MPI_Request * request), (request)) {
    return background_restart(request);
}

ENTRY(Startall, (int count, MPI_Request requests[]), (count, requests)) {
    bool has_own = false;
    for (int i = 0; requests && i < count; i++)
        has_own |= background_owns(requests[i]);
    int result = has_own ? MPI_SUCCESS : library.Startall(count, requests);
    for (int i = 0; has_own && result == MPI_SUCCESS && i < count; i++)
        result = background_restart(&requests[i]);
    return result;
}

ENTRY(Request_free, (MPI_Request * request), (request)) {
    if (request)
        background_forget(*request);
    return library.Request_free(request);
}
#endif
