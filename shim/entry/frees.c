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

ENTRY(Type_free, (MPI_Datatype * type), (type)) {
    return layout_free_type(type);
}
