/* The calls by which a program starts and frees a persistent collective. */
#include "shim/entry/entry.h"
#include "shim/route/background.h"

#if HAS_PERSISTENT
ENTRY(Start, (MPI_Request * request), (request)) {
    int result = library.Start(request);
    if (result == MPI_SUCCESS)
        background_restart(*request);
    return result;
}

ENTRY(Startall, (int count, MPI_Request requests[]), (count, requests)) {
    int result = library.Startall(count, requests);
    for (int i = 0; result == MPI_SUCCESS && i < count; i++)
        background_restart(requests[i]);
    return result;
}

ENTRY(Request_free, (MPI_Request * request), (request)) {
    if (request)
        background_forget(*request);
    return library.Request_free(request);
}
#endif
