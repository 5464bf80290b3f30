/* The calls that decide how long a communicator or an operation lasts. */
#include "shim/comm/states.h"
#include "shim/entry/entry.h"
#include "shim/types/op.h"

ENTRY(Comm_free, (MPI_Comm * comm)) {
    return state_free_communicator(comm, library.Comm_free);
}

ENTRY(Comm_disconnect, (MPI_Comm * comm)) {
    return state_free_communicator(comm, library.Comm_disconnect);
}

ENTRY(Comm_set_attr, (MPI_Comm comm, int key, void *value)) {
    state_precede_attribute(comm);
    return library.Comm_set_attr(comm, key, value);
}

ENTRY(Op_free, (MPI_Op * op)) {
    return op_free(op);
}
