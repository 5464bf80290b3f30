/* A library's collective takes in the messages that were sent before it, so programs count on one
 * probe after a barrier. A probe that misses makes the library progress, but does not look again.
 * So after a rerouted call, the shim does, until that brings nothing. */
#include "shim/entry/entry.h"
#include "shim/job/progress.h"

enum { MOST_LOOKS = 3 };

static bool should_look_again(int result, const int *found, int looks) {
    if (!atomic_load_explicit(&progress.owed, memory_order_relaxed) || result != MPI_SUCCESS ||
        *found)
        return false;
    if (looks == MOST_LOOKS)
        atomic_store_explicit(&progress.owed, false, memory_order_relaxed);
    return looks < MOST_LOOKS;
}

ENTRY(Iprobe, (int source, int tag, MPI_Comm comm, int *found, MPI_Status *status)) {
    int result, looks = 0;
    do
        result = library.Iprobe(source, tag, comm, found, status);
    while (should_look_again(result, found, ++looks));
    return result;
}

ENTRY(Improbe,
      (int source, int tag, MPI_Comm comm, int *found, MPI_Message *message, MPI_Status *status)) {
    int result, looks = 0;
    do
        result = library.Improbe(source, tag, comm, found, message, status);
    while (should_look_again(result, found, ++looks));
    return result;
}
