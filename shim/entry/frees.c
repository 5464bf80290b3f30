/* The calls after which a handle may stand for something else. */
#include "shim/communicator.h"
#include "shim/data/layout.h"
#include "shim/entry/entry.h"

ENTRY(Comm_free, (MPI_Comm * comm), (comm)) {
    return communicator_free(comm, library.Comm_free);
}

ENTRY(Comm_disconnect, (MPI_Comm * comm), (comm)) {
    return communicator_free(comm, library.Comm_disconnect);
}

/* Before, for another thread that gets the handle at once; after, for the type's delete callbacks.
 */
ENTRY(Type_free, (MPI_Datatype * type), (type)) {
    layouts_forget();
    int result = library.Type_free(type);
    layouts_forget();
    return result;
}
