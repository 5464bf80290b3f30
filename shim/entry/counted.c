/* Calls that the library always serves, and that the report counts. */
#include "shim/entry/entry.h"
#include "shim/report/tally.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own. */
#define COUNTED(name, event, among, bytes, parameters, arguments) \
    ENTRY(name, parameters, arguments) {                          \
        uint64_t start = tally_begin();                           \
        if (!start)                                               \
            return library.name arguments;                        \
        int result = library.name arguments;                      \
        if (result == MPI_SUCCESS && among != MPI_COMM_NULL)      \
            tally_event(event, among, bytes, start);              \
        return result;                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static size_t bytes_of(int count, MPI_Datatype type) {
    MPI_Count size;
    PMPI_Type_size_x(type, &size);
    return (size_t)count * size;
}

COUNTED(Scan, EVENT_SCAN, comm, bytes_of(count, type),
        (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
        (in, out, count, type, op, comm))

COUNTED(Exscan, EVENT_EXSCAN, comm, bytes_of(count, type),
        (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
        (in, out, count, type, op, comm))

COUNTED(Alltoallw, EVENT_ALLTOALLW, comm, 0,
        (const void *in, const int in_counts[], const int in_places[],
         const MPI_Datatype in_types[], void *out, const int out_counts[], const int out_places[],
         const MPI_Datatype out_types[], MPI_Comm comm),
        (in, in_counts, in_places, in_types, out, out_counts, out_places, out_types, comm))
