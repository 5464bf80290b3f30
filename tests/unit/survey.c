// From what the ranks know of themselves, and the user's hints, to a job's topology.
#include "tests/unit/support.h"

#include "topo/survey.h"

#include <unistd.h>

static Problem problem;
static Topology topology;
static char logged[4096];

// Ranks 0 and 3 share a machine.
static RankFacts facts[] = {
    {"n10", "top.right.n10", .machine = 0}, {"n2", "top.left.n2", .machine = 1},
    {"n1", "top.right.n1", .machine = 2},   {"n10", "top.left.n2", .machine = 0},
    {"n9", "far.left.n9", .machine = 4},
};

static bool survey(Hints hints) {
    topology_free(&topology);
    FILE *log = fmemopen(logged, sizeof logged, "w");
    bool good = survey_run(facts, LENGTH(facts), &hints, &topology, log, &problem);
    fclose(log);
    return good;
}

static bool survey_file(const char *text) {
    char *path = file_create(text, strlen(text));
    bool good = survey((Hints){.topology_file = path});
    unlink(path);
    return good;
}

static const Node *node_of(int rank) {
    return &topology.node[topology.node_of[rank]];
}

static int links(int from, int to) {
    return topology_distance(&topology, node_of(from), node_of(to));
}

TEST(hosts_fill_a_torus_in_natural_order) {
    assert_true(survey((Hints){.torus = "2x2", .wrap = "0,1"}));
    const int cells[] = {3, 1, 0, 3, 2};
    for (int rank = 0; rank < LENGTH(facts); rank++)
        assert_int_equal(torus_index(&topology.torus, &node_of(rank)->point), cells[rank]);
    assert_contains(logged, "torus 2x2, wrap 0,1 (from COLLSHIM_TORUS)");
    assert_false(survey((Hints){.torus = "3"}));
    assert_contains(problem.text, "COLLSHIM_TORUS: '3'");
}

TEST(pretend_nodes_divide_real_ones_and_never_join_them) {
    assert_true(survey((Hints){.node_map = "10,2,1,4,3", .torus = "5"}));
    assert_memory_equal(topology.node_of, ((int[]){4, 1, 0, 3, 2}), 5 * sizeof(int));
    assert_false(survey((Hints){.node_map = "block:2"}));
    assert_contains(problem.text, "COLLSHIM_NODE_MAP");
}

TEST(slurm_gives_switches_when_every_node_has_its_own_address) {
    assert_true(survey((Hints){0}));
    assert_int_equal(topology.switch_levels, 2);
    assert_int_equal(links(0, 3), 0);
    assert_int_equal(links(0, 2), 2);
    assert_int_equal(links(0, 1), 4);
    // Both leaves are called "left".
    assert_int_equal(links(1, 4), 6);
}

TEST(an_inherited_slurm_address_is_ignored_aloud) {
    RankFacts kept = facts[4];
    memcpy(facts[4].slurm_address, facts[0].slurm_address, sizeof kept.slurm_address);
    assert_true(survey((Hints){0}));
    facts[4] = kept;
    assert_int_equal(topology.switch_levels, 0);
    assert_contains(logged, "stale and ignored");
    assert_contains(logged, "'n9'");
}

TEST(slurm_may_call_the_nodes_by_names_of_its_own) {
    RankFacts kept[LENGTH(facts)];
    memcpy(kept, facts, sizeof kept);
    for (int rank = 0; rank < LENGTH(facts); rank++) {
        const char *name = strrchr(facts[rank].slurm_address, '.');
        snprintf(facts[rank].slurm_name, HOST_NAME_BYTES, "%s", name ? name + 1 : "");
        snprintf(facts[rank].host, HOST_NAME_BYTES, "ip-10-0-0-%d", facts[rank].machine);
    }
    assert_true(survey((Hints){0}));
    assert_int_equal(topology.switch_levels, 2);
    memcpy(facts[4].slurm_address, facts[0].slurm_address, SLURM_ADDRESS_BYTES);
    memcpy(facts[4].slurm_name, facts[0].slurm_name, HOST_NAME_BYTES);
    assert_true(survey((Hints){0}));
    assert_int_equal(topology.switch_levels, 0);
    memcpy(facts, kept, sizeof kept);
}

TEST(a_file_places_part_of_a_machine) {
    assert_true(survey_file("torus 8x8\nn1 7 0\nn2 0 0\nn9 3 3\nn10 0 6\nunused 5 5\n"));
    assert_int_equal(topology.nodes, 4);
    assert_int_equal(links(1, 2), 1);
    assert_int_equal(links(0, 4), 6);
    assert_true(survey_file("n1 a\nn2 b\nn9 a\nn10 b\n"));
    assert_int_equal(links(2, 4), 2);
    assert_int_equal(links(2, 1), 4);
    assert_false(survey_file("n1 a\nn2 b\nn10 b\n"));
    assert_contains(problem.text, "'n9'");
}

TEST(hints_can_be_checked_without_a_job) {
    assert_true(hints_check(&(Hints){.torus = "2x2", .node_map = "0,1,2,3"}, &problem));
    assert_false(hints_check(&(Hints){.node_map = "blocks:2"}, &problem));
    assert_false(hints_check(&(Hints){.topology_file = "/nonexistent/hosts"}, &problem));
    assert_contains(problem.text, "COLLSHIM_TOPOLOGY");
}
