/* The ranks form a tree. Each tells its children that it is HERE, and says READY to its parent once
 * that is here and its own children are ready. Only then does it wait without a deadline, since the
 * parent is bound to answer: GO, or NO. */
#include "shim/route/meeting.h"

#include "shim/engine/wait.h"
#include "shim/engine/wire.h"

#ifdef COLLSHIM_SIMULATED
/* Looking for messages would cost simulated time. */
bool meeting_hold(const Communicator *state, uint64_t stamp, double patience) {
    (void)stamp;
    int is_willing = patience > 0;
    library.Allreduce(MPI_IN_PLACE, &is_willing, 1, MPI_INT, MPI_LAND, state->handle);
    return is_willing;
}
#else
enum { CHILDREN = 8 };
enum { WORD_HERE, WORD_READY, WORD_GO, WORD_NO };

typedef struct {
    uint64_t stamp;
    int sender, word;
} Message;

typedef struct {
    const Communicator *state;
    uint64_t stamp;
    int parent, first_child, children;
    unsigned ready, gone; /* children */
    unsigned from_parent; /* words */
    bool is_late;
} Meeting;

static void tell(const Meeting *meeting, int peer, int word) {
    Message message = {meeting->stamp, meeting->state->rank, word};
    wire_post(&meeting->state->local, peer, TAG_MEETING, &message, sizeof message);
}

static void tell_children(const Meeting *meeting, int word) {
    for (int child = 0; child < meeting->children; child++)
        if (!(meeting->gone & ONLY(child)))
            tell(meeting, meeting->first_child + child, word);
}

/* Returns whether there was a message. One from another meeting is dropped, which can only make
 * that meeting fail. */
static bool listen(Meeting *meeting) {
    int tag = meeting->state->tags.base + TAG_MEETING, found;
    library.Iprobe(MPI_ANY_SOURCE, tag, job.comm, &found, MPI_STATUS_IGNORE);
    if (!found)
        return false;
    Message message;
    job_require(PMPI_Recv(&message, sizeof message, MPI_BYTE, MPI_ANY_SOURCE, tag, job.comm,
                          MPI_STATUS_IGNORE));
    if (message.stamp != meeting->stamp)
        return true;
    if (message.sender == meeting->parent)
        meeting->from_parent |= ONLY(message.word);
    else if (message.word == WORD_READY)
        meeting->ready |= ONLY(message.sender - meeting->first_child);
    else
        meeting->gone |= ONLY(message.sender - meeting->first_child);
    return true;
}

static bool has_answer(const Meeting *meeting) {
    return meeting->from_parent & (ONLY(WORD_GO) | ONLY(WORD_NO));
}

static bool has_failed(const Meeting *meeting) {
    return meeting->gone || meeting->is_late || has_answer(meeting);
}

static bool is_ready(const Meeting *meeting) {
    return meeting->ready + 1 == ONLY(meeting->children) &&
           (meeting->parent < 0 || meeting->from_parent == ONLY(WORD_HERE));
}

static bool hear_children(Meeting *meeting) {
    while (!is_ready(meeting) && !has_answer(meeting) && listen(meeting))
        continue;
    return is_ready(meeting) || has_failed(meeting);
}

static bool hear_parent(Meeting *meeting) {
    listen(meeting);
    return has_answer(meeting);
}

bool meeting_hold(const Communicator *state, uint64_t stamp, double patience) {
    int64_t first_child = LESSER((int64_t)state->rank * CHILDREN + 1, state->size);
    Meeting meeting = {state,
                       stamp,
                       (state->rank + CHILDREN - 1) / CHILDREN - 1,
                       (int)first_child,
                       (int)LESSER(state->size - first_child, CHILDREN),
                       .is_late = patience <= 0};
    hear_children(&meeting);
    if (!has_failed(&meeting)) {
        tell_children(&meeting, WORD_HERE);
        WAIT_UNTIL(hear_children(&meeting), true, meeting.is_late = waiter.waited > patience)
    }
    bool goes = !has_failed(&meeting);
    if (meeting.parent >= 0 && !has_answer(&meeting))
        tell(&meeting, meeting.parent, goes ? WORD_READY : WORD_NO);
    if (meeting.parent >= 0 && goes) {
        WAIT_UNTIL(hear_parent(&meeting), true, (void)0)
        goes = meeting.from_parent & ONLY(WORD_GO);
    }
    tell_children(&meeting, goes ? WORD_GO : WORD_NO);
    return goes;
}
#endif
