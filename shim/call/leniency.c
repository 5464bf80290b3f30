#include "shim/call/leniency.h"

#include "base/memory.h"
#include "shim/job/job.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum { UNKNOWN, ACCEPTED, REFUSED } Answer;

static MPI_Comm lone_communicator(void) {
    MPI_Group alone;
    MPI_Comm comm;
    PMPI_Group_incl(job.group, 1, &job.rank, &alone);
    library.Comm_create_group(job.comm, alone, TAG_CREATE, &comm);
    PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    PMPI_Group_free(&alone);
    return comm;
}

static MPI_Datatype type_with(unsigned doubts, Doubt untyped, Doubt loose,
                              MPI_Datatype uncommitted) {
    if (doubts & untyped)
        return MPI_DATATYPE_NULL;
    return doubts & loose ? uncommitted : MPI_INT;
}

static Answer ask(Collective collective, unsigned doubts) {
    int in[2] = {0}, out[2] = {0}, place = 0, count = doubts & DOUBT_SINGLE ? 1 : 2;
    if (doubts & (DOUBT_SEND_UNTYPED | DOUBT_RECEIVE_UNTYPED))
        count = 0;
    MPI_Datatype uncommitted;
    PMPI_Type_contiguous(1, MPI_INT, &uncommitted);
    /* A lone communicator has no neighbours, and an alltoall is checked in the same way. */
    if (collective_has(collective, NEIGHBORS | TYPED))
        collective = ALLTOALL;
    Call call = {collective, .op = MPI_SUM, .comm = lone_communicator()};
    call.send = (Arguments){
        in,     type_with(doubts, DOUBT_SEND_UNTYPED, DOUBT_SEND_UNCOMMITTED, uncommitted),
        count,  &count,
        &place, NULL};
    call.receive = (Arguments){
        doubts & DOUBT_ALIASED ? in : out,
        type_with(doubts, DOUBT_RECEIVE_UNTYPED, DOUBT_RECEIVE_UNCOMMITTED, uncommitted),
        count,
        &count,
        &place,
        NULL};
    /* These have one type for both sides. */
    bool one_type = !collective_has(collective, SENDS_EACH | RECEIVES_EACH) ||
                    collective_has(collective, REDUCES);
    if (one_type && call.send.type != MPI_INT)
        call.receive.type = call.send.type;
    int result = call_native(&call);
    library.Comm_free(&call.comm);
    PMPI_Type_free(&uncommitted);
    return result == MPI_SUCCESS ? ACCEPTED : REFUSED;
}

OUT_OF_LINE bool library_accepts(Collective collective, unsigned doubts) {
    static _Atomic unsigned char answers[COLLECTIVE_COUNT][DOUBT_COMBINATIONS];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (answers[collective][doubts] == UNKNOWN) {
        pthread_mutex_lock(&lock);
        answers[collective][doubts] = ask(collective, doubts);
        pthread_mutex_unlock(&lock);
    }
    return answers[collective][doubts] == ACCEPTED;
}

/* MPICH makes both checks or, in a build without error checking, neither. */
bool library_refuses_short_broadcasts(void) {
#ifdef MPICH
    return !library_accepts(ALLGATHER, DOUBT_ALIASED);
#else
    return false;
#endif
}
