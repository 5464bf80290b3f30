/* The collectives with int counts. */
#include "shim/job/library.h"

typedef int Count;
typedef int Place;
#define WIDE false
#define SUFFIX
#define CALL_NATIVE call_native_int
#include "shim/entry/collectives.h"

COLLECTIVE(Barrier, barrier, BARRIER, (MPI_Comm comm), (comm))

int call_native_barrier(const Call *call) {
    RETURN_NATIVE(Barrier, barrier, call->comm);
}
