/* Calls that the library always serves, and that the report counts. A communicator's state is made
 * at its first collective, so the constructors have nothing else to do. */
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

COUNTED(Comm_split, EVENT_COMM_SPLIT, comm, 0, (MPI_Comm comm, int color, int key, MPI_Comm *made),
        (comm, color, key, made))

COUNTED(Comm_split_type, EVENT_COMM_SPLIT_TYPE, comm, 0,
        (MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *made),
        (comm, kind, key, info, made))

COUNTED(Comm_dup, EVENT_COMM_DUP, comm, 0, (MPI_Comm comm, MPI_Comm *made), (comm, made))

COUNTED(Comm_create, EVENT_COMM_CREATE, comm, 0, (MPI_Comm comm, MPI_Group group, MPI_Comm *made),
        (comm, group, made))

COUNTED(Comm_create_group, EVENT_COMM_CREATE_GROUP, *made, 0,
        (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made), (comm, group, tag, made))

COUNTED(Cart_create, EVENT_CART_CREATE, comm, 0,
        (MPI_Comm comm, int axes, const int extents[], const int wraps[], int reorder,
         MPI_Comm *made),
        (comm, axes, extents, wraps, reorder, made))

COUNTED(Cart_sub, EVENT_CART_SUB, comm, 0, (MPI_Comm comm, const int kept[], MPI_Comm *made),
        (comm, kept, made))
