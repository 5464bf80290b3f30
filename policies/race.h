/* Finds the fastest of a few candidates from noisy times. They run in rounds, once each, and clear
 * losers drop out. The verdict follows from the times by exact arithmetic alone, so ranks that
 * record the same times reach the same one. */
#pragma once

#include "base/statistics.h"

enum { RACE_MAX_CANDIDATES = 12, RACE_MAX_ROUNDS = 24 };

/* Plain data, so that it can travel. The sets have a bit for each candidate. */
typedef struct {
    int holder;        /* the candidate in use; once the race is over, the winner */
    int library;       /* a candidate that wins if it is close, or -1 */
    unsigned eligible; /* those that may win; the others run for the record */
    unsigned running;  /* those that have not dropped out */
    unsigned pending;  /* those that have yet to run in this round; none once it is over */
    bool is_challenge;
    int rounds; /* that are complete */
    int samples[RACE_MAX_CANDIDATES];
    float seconds[RACE_MAX_CANDIDATES][RACE_MAX_ROUNDS];
} Race;

Race race_create(int holder, int library, unsigned running, unsigned eligible);

/* A short race that ends as soon as the rival fails to be clearly ahead. */
Race race_create_challenge(int holder, int rival);

static inline bool race_is_over(const Race *race) {
    return !race->pending;
}

/* The candidate whose time is to be recorded next. */
int race_next(const Race *race);
void race_record(Race *race, double seconds);

/* Takes the next candidate out, as it cannot run. It must not be the holder. */
void race_withdraw(Race *race);

/* A candidate's typical time; INFINITY before its first. */
double race_seconds(const Race *race, int candidate);

/* The fastest of a set, or -1 if none of it has run. */
int race_fastest(const Race *race, unsigned set);

/* The speed-up of one candidate over another, from the rounds in which both ran. */
Comparison race_compare(const Race *race, int candidate, int baseline);

/* Whether a candidate's times show that more of them would not put it ahead of `best_seconds`. */
bool race_is_hopeless(double least_seconds, int samples, double best_seconds);
