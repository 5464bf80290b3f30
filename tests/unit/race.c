// Races on made-up times, and the candidates that enter them.
#include "policies/candidates.h"
#include "tests/unit/support.h"

enum { RUNNERS = 6, ALL = (1 << RUNNERS) - 1, LIBRARY = 1, SEEDS = 300 };

// Up to 30% of noise, an outlier now and then, and a slow first run. Returns how many runs it took.
static int run(Race *race, const double *seconds, uint32_t *seed) {
    int runs = 0;
    for (; !race_is_over(race); runs++) {
        int next = race_next(race);
        double factor = (1 + draw(seed, 30) / 100.0) * (draw(seed, 20) ? 1 : 8);
        race_record(race, seconds[next] * factor + (race->samples[next] ? 0 : 3e-4));
    }
    return runs;
}

TEST(the_fastest_wins_under_noise_and_soon) {
    int wins = 0;
    for (uint32_t turn = 0, seed = 1; turn < SEEDS; turn++) {
        double seconds[RUNNERS] = {5e-5, 6e-5, 9e-5, 2e-4, 5.5e-5, 1e-3};
        int fastest = (int)(turn % RUNNERS);
        seconds[fastest] = 3.5e-5;
        Race race = race_create(0, LIBRARY, ALL, ALL);
        assert_in_range(run(&race, seconds, &seed), RUNNERS, 100);
        wins += race.holder == fastest;
    }
    assert_in_range(wins, SEEDS * 9 / 10, SEEDS);
}

TEST(one_that_is_not_eligible_is_measured_but_never_wins) {
    uint32_t seed = 2;
    Race race = race_create(0, LIBRARY, ALL, ALL & ~ONLY(LIBRARY));
    run(&race, (double[]){3e-2, 1e-2, 9e-2, 9e-2, 9e-2, 9e-2}, &seed);
    assert_int_equal(race.holder, 0);
    assert_int_equal(race_fastest(&race, ~race.eligible), LIBRARY);
}

TEST(a_long_loser_runs_once) {
    Race race = race_create(0, LIBRARY, 3, 3);
    while (!race_is_over(&race))
        race_record(&race, race_next(&race) ? 0.2 : 0.05);
    assert_int_equal(race.samples[LIBRARY], 1);
    assert_float_equal(race_compare(&race, 0, LIBRARY).speedup, 4, 1e-3);
}

TEST(a_close_race_goes_to_the_library_or_else_to_the_holder) {
    for (int rival = 1; rival <= 2; rival++) {
        Race race = race_create(0, LIBRARY, 1 | ONLY(rival), ALL);
        while (!race_is_over(&race))
            race_record(&race, race_next(&race) ? 1e-4 : 1.05e-4);
        assert_int_equal(race.holder, rival == LIBRARY ? LIBRARY : 0);
    }
}

TEST(a_challenge_ends_at_the_first_round_that_it_does_not_win) {
    for (int faster = 0; faster < 2; faster++) {
        Race race = race_create_challenge(4, 2);
        while (!race_is_over(&race))
            race_record(&race, race_next(&race) == 2 && faster ? 1e-5 : 2e-5);
        assert_int_equal(race.holder, faster ? 2 : 4);
        assert_int_equal(race.rounds, faster ? 3 : 1);
    }
}

TEST(a_clock_that_stands_or_jumps_still_ends_a_race) {
    const double times[] = {0, -5, 1e300, __builtin_nan("")};
    Race race = race_create(0, LIBRARY, ALL, ALL);
    for (int turn = 0; !race_is_over(&race); turn++) {
        assert_in_range(turn, 0, RUNNERS * RACE_MAX_ROUNDS);
        race_record(&race, times[turn % LENGTH(times)]);
    }
    assert_in_range(race.holder, 0, RUNNERS - 1);
}

static uint64_t grouping_of(const Topology *topology, Collective collective, const Choice *choice) {
    Verdict verdict;
    Task task = {topology, collective, 0, choice->parameters};
    plans_free(plans_checked(&STRATEGIES[choice->strategy], &task, &verdict), topology->ranks);
    return verdict.grouping;
}

// Returns how many candidates claim the built-in choice's bits.
static int check_same_bits(const Topology *topology, const Menu *menu, Collective collective,
                           uint64_t bytes, unsigned obstacles) {
    const Choice *passed = NULL, *choice = menu_choose(menu, collective, bytes, obstacles, &passed);
    Candidates found = candidates_find(topology, collective, bytes, choice, obstacles);
    assert_true(found.native >= 0);
    assert_false(found.same_bits & ONLY(found.native));
    for (int i = 1; i < found.count; i++)
        if (found.same_bits & ONLY(i))
            assert_int_equal(grouping_of(topology, collective, &found.list[i]),
                             grouping_of(topology, collective, choice));
    return __builtin_popcount(found.same_bits);
}

TEST(candidates_with_the_same_bits_group_their_terms_alike) {
    Rules defaults = rules_built_in(DEFAULT_RULES);
    for (int nodes = 2; nodes <= 21; nodes++) {
        Topology topology = topology_even(2 * nodes, nodes, NULL);
        Menu menu = menu_create(&(Rules){0}, &defaults, &topology);
        for (int turn = 0; turn < 16 * COLLECTIVE_COUNT; turn++) {
            Collective collective = turn / 16;
            unsigned obstacles = ONLY(OBSTACLE_SEVERAL_NODES);
            obstacles |= turn % 2 ? ONLY(OBSTACLE_NON_COMMUTATIVE) : 0;
            if (!collective_in(collective, REDUCTIONS))
                continue;
            int alike =
                check_same_bits(&topology, &menu, collective, 5ULL << turn % 16 / 2 * 3, obstacles);
            assert_true(alike > 1 || collective != ALLREDUCE);
        }
        menu_free(&menu);
        topology_free(&topology);
    }
    rules_free(&defaults);
}
