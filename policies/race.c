#include "policies/race.h"

#include "base/memory.h"
#include "policies/collective.h"

#include <math.h>

enum {
    LEAST_ROUNDS = 4,
    CHALLENGE_ROUNDS = 3,
    DECISIVE_LEAD = 5, /* rounds won, less rounds lost */
};

/* Close candidates go on for about this long. */
static const double RACE_SECONDS = 4e-3;
/* A first run also makes plans and connections, which matters little from here on. */
static const double WARM_UP_SECONDS = 2e-3, CONNECTING_SECONDS = 30e-3;
/* The lead that it takes to unseat the holder, in a race and in each round of a challenge, and to
 * keep the library out. The least of several noisy times flatters its candidate. */
static const double RACE_MARGIN = 1.07, CHALLENGE_MARGIN = 1.08, LIBRARY_MARGIN = 1.03;

Race race_create(int holder, int library, unsigned running, unsigned eligible) {
    return (Race){holder, library, eligible, running, .pending = running};
}

Race race_create_challenge(int holder, int rival) {
    unsigned both = ONLY(holder) | ONLY(rival);
    return (Race){holder, -1, both, both, both, .is_challenge = true};
}

/* Each round starts one place further on and runs the other way, so that no candidate always
 * follows the same one. */
int race_next(const Race *race) {
    int step = race->rounds % 2 ? RACE_MAX_CANDIDATES - 1 : 1;
    int next = (race->holder + race->rounds) % RACE_MAX_CANDIDATES;
    while (!(race->pending & ONLY(next)))
        next = (next + step) % RACE_MAX_CANDIDATES;
    return next;
}

static double least_seconds(const Race *race, int candidate) {
    double least = INFINITY;
    for (int round = 0; round < race->samples[candidate]; round++)
        least = LESSER(least, race->seconds[candidate][round]);
    return least;
}

/* Noise only adds time, so of two samples the lesser counts. */
double race_seconds(const Race *race, int candidate) {
    double seconds[RACE_MAX_ROUNDS];
    int samples = race->samples[candidate];
    for (int round = 0; round < samples; round++)
        seconds[round] = race->seconds[candidate][round];
    return samples <= 2 ? least_seconds(race, candidate) : statistics_median(seconds, samples);
}

int race_fastest(const Race *race, unsigned set) {
    int fastest = -1;
    double least = INFINITY;
    for (int candidate = 0; candidate < RACE_MAX_CANDIDATES; candidate++) {
        double seconds = set & ONLY(candidate) ? race_seconds(race, candidate) : INFINITY;
        if (seconds < least) {
            least = seconds;
            fastest = candidate;
        }
    }
    return fastest;
}

bool race_is_hopeless(double least_seconds, int samples, double best_seconds) {
    static const double factors[] = {2.5, 1.5, 1.25, 1.15};
    int trusted = samples - (least_seconds < WARM_UP_SECONDS);
    return trusted > 0 &&
           least_seconds > factors[LESSER(trusted, LENGTH(factors)) - 1] * best_seconds;
}

static bool has_lost(const Race *race, int candidate, int leader) {
    int lead = 0;
    for (int round = 0; round < race->rounds; round++)
        lead += race->seconds[leader][round] < race->seconds[candidate][round] ? 1 : -1;
    return lead >= DECISIVE_LEAD || race_is_hopeless(least_seconds(race, candidate), race->rounds,
                                                     race_seconds(race, leader));
}

static int find_winner(const Race *race, int leader) {
    int winner = race->holder;
    if (race_seconds(race, winner) > RACE_MARGIN * race_seconds(race, leader))
        winner = leader;
    bool has_library = race->library >= 0 && (race->running & race->eligible & ONLY(race->library));
    if (has_library &&
        race_seconds(race, race->library) < LIBRARY_MARGIN * race_seconds(race, winner))
        return race->library;
    return winner;
}

/* The holder's runs cost nothing, and the library's first may have had to connect to every peer. */
static bool gets_second_chance(const Race *race, int candidate, int leader) {
    double excess = race_seconds(race, candidate) - race_seconds(race, leader);
    return race->rounds == 1 && (candidate == race->holder ||
                                 (candidate == race->library && excess < CONNECTING_SECONDS));
}

static void judge_race(Race *race) {
    int leader = race_fastest(race, race->running & race->eligible);
    double round_seconds = 0;
    for (int candidate = 0; candidate < RACE_MAX_CANDIDATES; candidate++) {
        if (!(race->running & ONLY(candidate)))
            continue;
        bool is_safe = candidate == leader || gets_second_chance(race, candidate, leader);
        if (!is_safe && has_lost(race, candidate, leader))
            race->running &= ~ONLY(candidate);
        else
            round_seconds += race_seconds(race, candidate);
    }
    bool is_open = __builtin_popcount(race->running & race->eligible) > 1 &&
                   race->rounds * round_seconds < RACE_SECONDS && race->rounds < RACE_MAX_ROUNDS;
    if (is_open || (race->running != ONLY(leader) && race->rounds < LEAST_ROUNDS))
        race->pending = race->running;
    /* A race can be held up for long, so a holder that has lost gives way at once. */
    if (race_is_over(race))
        race->holder = find_winner(race, leader);
    else if (!(race->running & ONLY(race->holder)))
        race->holder = leader;
}

static void judge_challenge(Race *race) {
    int rival = __builtin_ctz(race->running & ~ONLY(race->holder)), last = race->rounds - 1;
    if (race->seconds[race->holder][last] < CHALLENGE_MARGIN * race->seconds[rival][last])
        return;
    if (race->rounds < CHALLENGE_ROUNDS)
        race->pending = race->running;
    else
        race->holder = rival;
}

static void end_turn(Race *race, int candidate) {
    race->pending &= ~ONLY(candidate);
    if (race->pending)
        return;
    race->rounds++;
    if (race->is_challenge)
        judge_challenge(race);
    else
        judge_race(race);
}

void race_record(Race *race, double seconds) {
    int candidate = race_next(race);
    /* A clock may stand still, or jump. */
    race->seconds[candidate][race->samples[candidate]++] =
        seconds > 1e-9 ? (float)LESSER(seconds, 1e6) : 1e-9F;
    end_turn(race, candidate);
}

void race_withdraw(Race *race) {
    int candidate = race_next(race);
    race->running &= ~ONLY(candidate);
    end_turn(race, candidate);
}

Comparison race_compare(const Race *race, int candidate, int baseline) {
    double ratios[RACE_MAX_ROUNDS];
    int rounds = LESSER(race->samples[candidate], race->samples[baseline]), pairs = 0;
    for (int round = rounds > 1; round < rounds; round++)
        ratios[pairs++] = (double)race->seconds[baseline][round] / race->seconds[candidate][round];
    return statistics_compare(ratios, pairs, 1);
}
