// The rules grammar, and which rule then serves a call.
#include "tests/unit/support.h"

#include "policies/menu.h"

static Problem problem;

// The rules of a file as the shim prints them, or the reason why it refuses them.
static const char *reprint(const char *text) {
    static char printed[8192];
    Rules rules = {0};
    bool good = rules_parse_file(&rules, text, "site", &problem);
    FILE *out = fmemopen(printed, sizeof printed, "w");
    for (int index = 0; good && index < rules.count; index++)
        rule_print(&rules.list[index], out);
    fclose(out);
    rules_free(&rules);
    return good ? printed : problem.text;
}

TEST(spellings_mean_the_same) {
    const char *plain = "bcast bytes>256K nodes>=8 node-tree degree=4 segment=64K\n";
    const char *variants[] = {
        plain,
        "MPI_Bcast BYTES>256k Nodes>=8 Node_Tree DEGREE=4 segment=64KiB",
        "\xEF\xBB\xBF# tuned\r\n\r\n\tbcast\tbytes>262144  nodes>7 node-tree segment=64KB "
        "degree=4\r\n",
        "bcast nodes >= 8 bytes > 0.25M node-tree degree = 4 segment = 64 KiB # why",
    };
    for (int index = 0; index < LENGTH(variants); index++)
        assert_string_equal(reprint(variants[index]), plain);
}

TEST(printed_rules_read_back_as_themselves) {
    char *printed = string_copy(reprint(DEFAULT_RULES));
    assert_contains(printed, "shm");
    assert_string_equal(reprint(printed), printed);
    free(printed);
    const char *rule = "reduce,allreduce bytes>=3 bytes<4K ranks=6 radix-k radix=4x2x2\n";
    assert_string_equal(reprint(rule), rule);
}

TEST(a_bad_rule_is_quoted_with_what_is_valid) {
    const char *cases[][3] = {
        {"# one\r\nbcast ring\r\nbcats ring", "site:3: unknown collective 'bcats'", "bcast"},
        {"bcast rign", "'rign'", "ring"},
        {"bcast bytes<8K", "no strategy", "tree"},
        {"alltoall tree", "'tree' does not serve alltoall", "pairwise"},
        {"bcast size<8K ring", "'size'", "bytes"},
        {"bcast bytes<8Q ring", "'8Q'", "8K"},
        {"bcast bytes=>8 ring", "'=>'", ">="},
        {"bcast bytes<0 ring", "bytes<0", "never"},
        {"bcast bytes>8 bytes<4 ring", "bytes<4", "never"},
        {"bcast bytes<99999999999999999G ring", "'99999999999999999G'", "valid"},
        {"bcast tree degree=0", "'0'", "1 to"},
        {"bcast tree degree=2 degree=3", "'degree'", "twice"},
        {"bcast ring degree=2", "'degree'", "segment="},
        {"bcast ring segment=0", "'0'", "64K"},
        {"bcast ring bytes<8", "'bytes'", "before the strategy"},
        {"reduce radix-k radix=4x1", "'4x1'", "4x2x2"},
        {"bcast rectangle lanes=13", "'13'", "12"},
        {"alltoallv bytes<8 pairwise", "alltoallv", "ranks"},
    };
    for (int index = 0; index < LENGTH(cases); index++) {
        assert_contains(reprint(cases[index][0]), cases[index][1]);
        assert_contains(reprint(cases[index][0]), cases[index][2]);
    }
}

TEST(the_number_of_rules_has_a_limit) {
    Rules rules = {0};
    for (int index = 0; index < RULES_MAX; index++)
        assert_true(rules_parse_value(&rules, "ring", ONLY(BCAST), &problem));
    assert_false(rules_parse_value(&rules, "ring", ONLY(BCAST), &problem));
    assert_contains(problem.text, "limit");
    rules_free(&rules);
}

// "STRATEGY", or "STRATEGY for PASSED" if a named one gave way: for 8 ranks on 2 nodes.
static const char *choose(const char *text, Collective collective, uint64_t bytes,
                          unsigned obstacles) {
    static char answer[64];
    Rules named = {0}, defaults = {0};
    assert_true(rules_parse_value(&named, text, ALL_COLLECTIVES, &problem));
    assert_true(rules_parse_file(&defaults, "* bytes<=100 shm\n* flat", "defaults", &problem));
    Topology topology = topology_even(8, 2, NULL);
    Menu menu = menu_create(&named, &defaults, &topology);
    const Choice *passed = NULL,
                 *choice = menu_choose(&menu, collective, bytes, obstacles, &passed);
    snprintf(answer, sizeof answer, passed ? "%s for %s" : "%s", STRATEGIES[choice->strategy].name,
             STRATEGIES[passed ? passed->strategy : 0].name);
    menu_free(&menu);
    topology_free(&topology);
    rules_free(&named);
    rules_free(&defaults);
    return answer;
}

TEST(the_first_rule_that_matches_wins) {
    assert_string_equal(choose("bytes<=8K tree; ring", BCAST, 8192, 0), "tree");
    assert_string_equal(choose("bytes<=8K tree; ring", BCAST, 8193, 0), "ring");
    assert_string_equal(choose("total>=801 tree; ring", BCAST, 100, 0), "ring");
    assert_string_equal(choose("total>=801 tree; ring", BCAST, 101, 0), "tree");
    assert_string_equal(choose("ranks<8 tree; nodes=1 tree; axes>0 tree; ring", BCAST, 1, 0),
                        "ring");
    assert_string_equal(choose("tree; bruck", ALLTOALL, 1, 0), "bruck");
    assert_string_equal(choose("bytes>4G ring", BCAST, 5ULL << 30, 0), "ring");
}

TEST(the_defaults_follow_and_auto_jumps_to_them) {
    assert_string_equal(choose("bytes>1K ring", BCAST, 101, 0), "flat");
    assert_string_equal(choose("bytes<50 auto; ring", BCAST, 49, 0), "shm");
    assert_string_equal(choose("bytes<50 auto; ring", BCAST, 50, 0), "ring");
    assert_string_equal(choose("", ALLTOALL, 101, 0), "native");
}

TEST(sizes_never_choose_where_ranks_do_not_share_them) {
    assert_string_equal(choose("bytes<8 pairwise", ALLTOALLV, 0, 0), "native");
}

TEST(a_named_strategy_that_cannot_serve_gives_way) {
    assert_string_equal(choose("shm; ring", BCAST, 1, ONLY(OBSTACLE_SEVERAL_NODES)),
                        "ring for shm");
    assert_string_equal(choose("", BCAST, 1, ONLY(OBSTACLE_SEVERAL_NODES)), "flat");
    assert_string_equal(
        choose("ring; node-hypercube; hypercube", REDUCE, 1, ONLY(OBSTACLE_NON_COMMUTATIVE)),
        "hypercube for ring");
    assert_string_equal(choose("ring", BCAST, 1, ONLY(OBSTACLE_DEVICES)), "native for ring");
    assert_string_equal(choose("radix-k radix=3", REDUCE, 1, ONLY(OBSTACLE_REPRODUCIBLE)),
                        "shm for radix-k");
}
