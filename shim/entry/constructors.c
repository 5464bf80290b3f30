/* The calls that make a communicator. The library does that, and the shim links the result while
 * its ranks are together anyway. */
#include "shim/entry/entry.h"
#include "shim/report/tally.h"
#include "shim/route/adopt.h"

static int finish(Adoption *adoption, int result, const MPI_Comm *made, MPI_Comm among, Event event,
                  Caller caller, uint64_t start) {
    adopt_end(adoption, result == MPI_SUCCESS ? *made : MPI_COMM_NULL);
    if (result != MPI_SUCCESS)
        return result;
    among = among == MPI_COMM_NULL ? *made : among;
    if (start && among != MPI_COMM_NULL)
        tally_event(event, among, caller, start);
    if (start)
        tally_number(*made);
    return result;
}

/* `parent` holds all members of the result, and `among` is all who make the call, unless that is
 * the result itself. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own. */
#define CONSTRUCTOR(name, event, parent, among, parameters, arguments)                       \
    ENTRY(name, parameters) {                                                                \
        uint64_t start = tally_begin();                                                      \
        Adoption adoption;                                                                   \
        adopt_begin(&adoption, parent, among != MPI_COMM_NULL);                              \
        return finish(&adoption, library.name arguments, made, among, event, CALLER, start); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

CONSTRUCTOR(Comm_split, EVENT_COMM_SPLIT, comm, comm,
            (MPI_Comm comm, int color, int key, MPI_Comm *made), (comm, color, key, made))

CONSTRUCTOR(Comm_split_type, EVENT_COMM_SPLIT_TYPE, comm, comm,
            (MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *made),
            (comm, kind, key, info, made))

CONSTRUCTOR(Comm_dup, EVENT_COMM_DUP, comm, comm, (MPI_Comm comm, MPI_Comm *made), (comm, made))

CONSTRUCTOR(Comm_dup_with_info, EVENT_COMM_DUP, comm, comm,
            (MPI_Comm comm, MPI_Info info, MPI_Comm *made), (comm, info, made))

CONSTRUCTOR(Comm_create, EVENT_COMM_CREATE, comm, comm,
            (MPI_Comm comm, MPI_Group group, MPI_Comm *made), (comm, group, made))

CONSTRUCTOR(Comm_create_group, EVENT_COMM_CREATE_GROUP, comm, MPI_COMM_NULL,
            (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made), (comm, group, tag, made))

CONSTRUCTOR(Cart_create, EVENT_CART_CREATE, comm, comm,
            (MPI_Comm comm, int axes, const int extents[], const int wraps[], int reorder,
             MPI_Comm *made),
            (comm, axes, extents, wraps, reorder, made))

CONSTRUCTOR(Cart_sub, EVENT_CART_SUB, comm, comm, (MPI_Comm comm, const int kept[], MPI_Comm *made),
            (comm, kept, made))

CONSTRUCTOR(Graph_create, EVENT_GRAPH_CREATE, comm, comm,
            (MPI_Comm comm, int nodes, const int ends[], const int edges[], int reorder,
             MPI_Comm *made),
            (comm, nodes, ends, edges, reorder, made))

CONSTRUCTOR(Dist_graph_create, EVENT_DIST_GRAPH_CREATE, comm, comm,
            (MPI_Comm comm, int count, const int sources[], const int degrees[],
             const int targets[], const int weights[], MPI_Info info, int reorder, MPI_Comm *made),
            (comm, count, sources, degrees, targets, weights, info, reorder, made))

CONSTRUCTOR(Dist_graph_create_adjacent, EVENT_DIST_GRAPH_CREATE, comm, comm,
            (MPI_Comm comm, int in_degree, const int sources[], const int in_weights[],
             int out_degree, const int targets[], const int out_weights[], MPI_Info info,
             int reorder, MPI_Comm *made),
            (comm, in_degree, sources, in_weights, out_degree, targets, out_weights, info, reorder,
             made))

CONSTRUCTOR(Intercomm_create, EVENT_INTERCOMM_CREATE, MPI_COMM_NULL, MPI_COMM_NULL,
            (MPI_Comm comm, int leader, MPI_Comm bridge, int other_leader, int tag, MPI_Comm *made),
            (comm, leader, bridge, other_leader, tag, made))

CONSTRUCTOR(Intercomm_merge, EVENT_INTERCOMM_MERGE, comm, MPI_COMM_NULL,
            (MPI_Comm comm, int high, MPI_Comm *made), (comm, high, made))
