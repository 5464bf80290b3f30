#include "shim/route/adopt.h"

#include "shim/comm/states.h"
#include "shim/route/perform.h"

#include <stdlib.h>

/* Beyond this, a small communicator would pay for all the introductions of a large parent. */
enum { MOST_PARENT_RANKS = 256 };

/* NULL if the introductions cannot travel over this parent. */
static const Choice *choose_allgather(const Communicator *parent) {
    if (!parent || !parent->linked || parent->inter || parent->size > MOST_PARENT_RANKS)
        return NULL;
    const Choice *passed = NULL;
    const Choice *choice = menu_choose(&parent->local.team->menu, ALLGATHER, sizeof(Introduction),
                                       parent->local.obstacles, &passed);
    return choice->strategy == STRATEGY_NATIVE ? NULL : choice;
}

void adopt_begin(Adoption *adoption, MPI_Comm parent, bool parent_takes_part) {
    Communicator *carrier = job.links_eagerly && parent_takes_part ? state_find(parent) : NULL;
    Pending *pending = &adoption->pending;
    pending->operation.choice = choose_allgather(carrier);
    adoption->parent = parent;
    adoption->carrier = pending->operation.choice ? carrier : NULL;
    if (!adoption->carrier)
        return;
    progress_take_as_made();
    link_prepare(&adoption->linking, NULL, false);
    adoption->all = reallocate(NULL, 2 * (size_t)carrier->size, sizeof(Introduction));
    pending->operation.state = carrier;
    pending->operation.recorded = false;
    pending->on_leaving = pending->on_end = NULL;
    pending->gates = NULL;
    MPI_Count bytes = sizeof(Introduction);
    perform_read(&pending->operation,
                 &(Call){ALLGATHER, .send = {&adoption->linking.own, MPI_BYTE, .count = bytes},
                         .receive = {adoption->all, MPI_BYTE, .count = bytes}});
    queue_add(pending);
}

/* Puts the introductions of the new communicator's members after the parent's, in their order. */
static const Introduction *pick_members(const Adoption *adoption, MPI_Comm made, int size) {
    MPI_Group group, parent_group;
    int ranks[MOST_PARENT_RANKS], places[MOST_PARENT_RANKS];
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = rank;
    PMPI_Comm_group(made, &group);
    PMPI_Comm_group(adoption->parent, &parent_group);
    PMPI_Group_translate_ranks(group, size, ranks, parent_group, places);
    PMPI_Group_free(&group);
    PMPI_Group_free(&parent_group);
    Introduction *members = adoption->all + adoption->carrier->size;
    for (int rank = 0; rank < size; rank++)
        members[rank] = adoption->all[places[rank]];
    return members;
}

static void link_alone(Communicator *state, MPI_Comm made, MPI_Comm parent) {
    const Communicator *older = state_cached(parent);
    if (!older || !older->linked)
        link_survey(state, made);
    if (!state->surveyed || state->local.team)
        link_open(state, made, false);
}

void adopt_end(Adoption *adoption, MPI_Comm made) {
    Communicator *state = job.links_eagerly ? state_find(made) : NULL;
    if (!adoption->carrier) {
        if (state)
            link_alone(state, made, adoption->parent);
        return;
    }
    if (communicator_has_pending(adoption->carrier))
        queue_drain(adoption->carrier);
    operands_release(&adoption->pending.operation.operands);
    /* A callback of the constructor may have made a call that linked it. */
    if (state && !state->linked)
        link_finish(&adoption->linking, state, pick_members(adoption, made, state->size));
    else
        link_cancel(&adoption->linking);
    free(adoption->all);
}
