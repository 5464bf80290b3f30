/* MPI 4's large-count collectives, which some ranks of a call may use while others do not. */
#include "shim/job/library.h"

#if MPI_VERSION >= 4
typedef MPI_Count Count;
typedef MPI_Aint Place;
#define WIDE true
#define SUFFIX _c
#define CALL_NATIVE call_native_wide
#include "shim/entry/collectives.h"
#endif
