// Shared memory on nodes of up to 256 ranks: that it is right, and what it costs in counts.
#include "tests/unit/support.h"

#include "shim/shm/single_copy.h"
#include "tests/unit/node_call.h"

#include <math.h>
#include <stdio.h>

static const uint64_t DEFAULT_LIMIT = 1 << 30;
static const char *const SHAPES[] = {"pack:2 numa:4 l3:2 core:8 pu:1",
                                     "pack:2 numa:4 l3:4 core:8 pu:1", "pack:2 l3:3 core:6 pu:1",
                                     "pack:2 l3:1 core:28 pu:1", NULL};

// The collectives after these differ only in their blocks, or have no groups; MPI programs test
// them.
static NodeCall call_draw(int ranks, int most_words, uint32_t *seed) {
    NodeCall call = {draw(seed, ALLTOALLW), draw(seed, ranks), .in_place = draw(seed, 3) == 0,
                     .in_rank_order = draw(seed, 4) == 0};
    if (collective_has(call.collective, SENDS_EACH | RECEIVES_EACH))
        most_words = 1 + 2 * most_words / ranks;
    call.words = 1 + draw(seed, 1 + (most_words >> draw(seed, 14)));
    do
        call.algorithm = draw(seed, SHM_ALGORITHM_COUNT);
    while (!collective_in(call.collective, SHM_ALGORITHMS[call.algorithm].collectives));
    if (call.words < 2000 && draw(seed, 4) == 0)
        call.chunk_bytes = 64 + draw(seed, 500);
    return call;
}

// Two communicators compete for the shared rings, and then two more inherit their mailboxes.
static void check_drawn_calls(int ranks, int call_count, int most_words, uint32_t seed) {
    Geometry geometry = geometry_choose(ranks, (uint64_t)ranks << (21 + draw(&seed, 5)));
    geometry.shared_rings = LESSER(geometry.shared_rings, draw(&seed, 7));
    single_copy_cost = draw(&seed, 3) ? INFINITY : 0;
    Machine machine =
        machine_create(ranks, SHAPES[draw(&seed, LENGTH(SHAPES))], draw(&seed, 2), &geometry);
    NodeCall *calls = allocate(call_count, sizeof *calls);
    for (int generation = 0; generation < 2; generation++) {
        Channel **communicators[] = {machine_connect(&machine), machine_connect(&machine)};
        for (int i = 0; i < call_count; i++)
            calls[i] = call_draw(ranks, most_words, &seed);
        calls_run(&machine, communicators, LENGTH(communicators), calls, call_count, seed);
        for (int i = 0; i < LENGTH(communicators); i++)
            machine_disconnect(&machine, communicators[i]);
    }
    free(calls);
    machine_free(&machine);
    single_copy_cost = INFINITY;
}

TEST(a_lone_rank_has_a_role_with_nothing_to_do) {
    Geometry geometry = geometry_choose(1, DEFAULT_LIMIT);
    Machine machine = machine_create(1, NULL, false, &geometry);
    Channel **channels = machine_connect(&machine);
    const NodeCall calls[] = {{BARRIER, .words = 1},
                              {BCAST, .words = 9000},
                              {ALLTOALL, .words = 9000},
                              {ALLGATHER, .words = 3},
                              {GATHERV, .words = 3}};
    calls_run(&machine, &channels, 1, calls, LENGTH(calls), 1);
    assert_int_equal(machine.roles[0]->flat.child_count, 0);
    machine_disconnect(&machine, channels);
    machine_free(&machine);
}

TEST(small_nodes_get_every_call_right) {
    for (int ranks = 2; ranks <= 20; ranks++)
        check_drawn_calls(ranks, 600 / ranks, 200000, ranks);
}

TEST(large_nodes_get_every_call_right) {
#ifdef __SANITIZE_ADDRESS__
    const int sizes[] = {33, 129};
#else
    const int sizes[] = {24, 33, 47, 64, 96, 127, 128, 129, 200, 255, 256};
#endif
    for (int i = 0; i < LENGTH(sizes); i++)
        check_drawn_calls(sizes[i], 12, 40000, sizes[i]);
}

// A writer that never has to wait laps its notes many times, and at last sends them as messages.
TEST(a_rank_that_runs_ahead_overwrites_nothing) {
    const Collective collectives[] = {BCAST, REDUCE, GATHER, GATHERV, SCATTER, SCATTERV};
    static NodeCall calls[3000];
    uint32_t seed = 1;
    machine_overflows = 0;
    for (int ranks = 2; ranks < 20; ranks += 8) {
        Geometry geometry = geometry_choose(ranks, DEFAULT_LIMIT);
        Machine machine = machine_create(ranks, SHAPES[2], true, &geometry);
        Channel **channels = machine_connect(&machine);
        for (int i = 0; i < LENGTH(calls); i++)
            calls[i] =
                (NodeCall){collectives[i / 500], 1, .words = 1 + draw(&seed, i % 2 ? 4 : 1000)};
        calls_run(&machine, &channels, 1, calls, LENGTH(calls), ranks);
        machine_disconnect(&machine, channels);
        machine_free(&machine);
    }
    assert_true(machine_overflows > 0);
}

TEST(a_node_of_256_has_64_communicators_beside_the_world) {
    Geometry geometry = geometry_choose(256, DEFAULT_LIMIT);
    assert_true(256 * geometry.rank_bytes <= DEFAULT_LIMIT);
    Machine machine = machine_create(256, SHAPES[1], true, &geometry);
    Channel **communicators[MAX_MAILBOXES + 1];
    int count = 0;
    while ((communicators[count] = machine_connect(&machine)))
        count++;
    assert_true(count >= 65);
    const NodeCall calls[] = {{ALLREDUCE, .words = 3}, {BCAST, 7, .words = 2500}};
    calls_run(&machine, communicators, count, calls, LENGTH(calls), 1);
    while (count > 0)
        machine_disconnect(&machine, communicators[--count]);
    machine_free(&machine);
}

static Counts count(Machine *machine, NodeCall call) {
    Channel **channels = machine_connect(machine);
    counting_start(machine);
    calls_run(machine, &channels, 1, &call, 1, call.words);
    Counts counts = counting_stop(4 * (size_t)call.words);
    machine_disconnect(machine, channels);
    printf("%3d ranks, %-20s %8d B: packages %6.1f, out of an L3 %6.1f, into one %6.1f, flags %3d, "
           "piece %zu\n",
           machine->size, collective_name(call.collective), 4 * call.words,
           counts.package_crossings, counts.most_out_of_cache, counts.most_into_cache,
           counts.most_flags, counts.shortest_read);
    return counts;
}

static void count_on(int ranks, const char *shape, bool by_socket) {
    enum { LONG_WORDS = 1 << 18, PIECE_BYTES = 8 << 10 };
    Geometry geometry = geometry_choose(ranks, DEFAULT_LIMIT);
    Machine machine = machine_create(ranks, shape, by_socket, &geometry);
    const int lengths[] = {2, 2050, LONG_WORDS};
    for (int turn = 0; turn < 3 * LENGTH(lengths); turn++) {
        NodeCall call = {(Collective[]){BCAST, REDUCE, ALLREDUCE}[turn / 3], 37,
                         .words = lengths[turn % 3]};
        Counts counts = count(&machine, call);
        assert_true(counts.package_crossings <= 2);
        assert_true(counts.most_out_of_cache <= 1 && counts.most_into_cache <= 1);
        // A top of a sliced allreduce watches two flags of 7 neighbours and of up to 7 leaders,
        // and those neighbours' results.
        assert_true(counts.most_flags <= (ranks > 128 && call.collective == ALLREDUCE ? 35 : 32));
        assert_true(call.words < LONG_WORDS || counts.shortest_read >= PIECE_BYTES);
    }
    assert_true(count(&machine, (NodeCall){BARRIER, .words = 0}).most_flags <= 32);
    const Collective others[] = {GATHER, SCATTER, ALLTOALL, ALLGATHER, REDUCE_SCATTER_BLOCK};
    for (int i = 0; !by_socket && i < LENGTH(others); i++)
        assert_true(
            count(&machine, (NodeCall){others[i], .words = PIECE_BYTES / 4}).shortest_read >=
            PIECE_BYTES);
    machine_free(&machine);
}

TEST(data_takes_the_shortest_way_through_two_sockets) {
    count_on(128, SHAPES[0], true);
#ifndef __SANITIZE_ADDRESS__
    count_on(128, SHAPES[0], false);
    count_on(256, SHAPES[1], false);
    count_on(256, SHAPES[1], true);
#endif
}
