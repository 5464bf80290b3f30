/* The collectives with int counts. */
#include "shim/job/library.h"

typedef int Count;
typedef int Place;
#define WIDE false
#define NAME(name) name
#define CALL_NATIVE call_native_int
#include "shim/entry/collectives.h"

COLLECTIVE(Barrier, BARRIER, (MPI_Comm comm), (comm))
