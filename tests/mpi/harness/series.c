// Calls in series, and calls drawn at random.
#include "tests/mpi/harness/call.h"

void call_check_each(Call call) {
    FOR_EACH_COLLECTIVE(collective) {
        call.collective = collective;
        call.seed++;
        call_check(call);
    }
}

void call_check_comm(MPI_Comm comm) {
    call_check_each((Call){.comm = comm, .count = 3, .root = comm_size(comm) - 1});
    call_check_each((Call){.comm = comm, .count = 9001, .seed = 100});
}

// Every magnitude is as likely as any other, and sizes next to a power of two, where protocols
// change, are likelier than the rest.
static int count_draw(uint32_t *state, int most) {
    int magnitudes = 1;
    while (1 << magnitudes <= most)
        magnitudes++;
    int power = 1 << draw(state, magnitudes);
    return draw(state, 3) ? draw(state, power + 1) : power - 1 + draw(state, 3);
}

Call call_draw(uint32_t *state, MPI_Comm comm, int most_values) {
    Call call = {.comm = comm};
    do
        call.collective = draw(state, COLLECTIVE_COUNT);
    while (!shape_is_selected(call.collective));
    Shape shape = shapes[call.collective];
    bool many = shape.sends_many || shape.receives_many;
    call.count = count_draw(state, many ? most_values / 4 : most_values);
    call.root = draw(state, comm_size(comm));
    call.narrow = draw(state, 4) == 0;
    call.in_place = draw(state, 3) == 0;
    call.fold = draw(state, 2) ? FOLD_PREDEFINED : draw(state, FOLD_COUNT);
    call.seed = draw(state, 1 << 30);
    if (harness_setting("TEST_ANY_FORM", 0))
        call.form = draw(state, HAS_PERSISTENT ? FORM_COUNT : FORM_PERSISTENT);
    uint32_t own = mix(call.seed, shape.folds ? 0 : comm_rank(comm));
    if (draw(state, 2)) {
        call.send_layout = draw(&own, LAYOUT_COUNT);
        call.receive_layout = draw(&own, LAYOUT_COUNT);
    }
    call.guarded = draw(&own, 16) == 0;
    return call;
}
