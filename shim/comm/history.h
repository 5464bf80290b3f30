/* What a communicator's calls have been, and what has won their races. It changes only in ways that
 * all members agree on, and passes to the next communicator that they make among themselves. */
#pragma once

#include "base/memory.h"
#include "policies/candidates.h"

/* Class k has the sizes above 4 << k bytes, up to 8 << k. The first and the last are open. */
enum { SIZE_CLASSES = 28 };

static inline int size_class_of(uint64_t bytes) {
    return LESSER(61 - __builtin_clzll((bytes - (bytes > 0)) | 7), SIZE_CLASSES - 1);
}

static inline Interval size_class_bytes(int size_class) {
    return (Interval){size_class ? (UINT64_C(4) << size_class) + 1 : 0,
                      size_class + 1 < SIZE_CLASSES ? UINT64_C(8) << size_class : UINT64_MAX};
}

/* The calls of a kind before its first race: a rare kind is never raced. The numbers are odd, so
 * that kinds which alternate all get their turn. */
static inline int calls_before_race(int size_class) {
    enum { SHORT_CALLS = 67, LONG_CALLS = 7, LAST_SHORT_CLASS = 11 };
    if (size_class <= LAST_SHORT_CLASS)
        return SHORT_CALLS;
    return GREATER(SHORT_CALLS >> (size_class - LAST_SHORT_CLASS) | 1, LONG_CALLS);
}

typedef struct {
    int collective, ranks, nodes, size_class;
    int is_inexact; /* a reduction whose bits depend on the order of folding */
} FindingKey;

/* A race and what it was about. Plain data, so that it can travel. */
typedef struct {
    FindingKey key;
    Candidates candidates;
    Race race;
} Finding;

/* Calls that share a race: those of a key, with the same built-in choice and obstacles. */
typedef struct Kind {
    Finding finding;
    int rule; /* the built-in choice's place in the menu */
    unsigned obstacles;
    unsigned entrants, eligible;
    int winner;        /* among the candidates; -1 until the first race has found one */
    Race challenge;    /* to the winner, between races */
    int challenges;    /* since the last race */
    double seconds;    /* that a call takes, once known */
    double bytes;      /* of that call, as a Trial counts them */
    int smaller_calls; /* in a row, that were met in and not timed */
    bool is_warm;      /* the built-in choice has had its pages */
    unsigned meetings; /* that were tried */
    int misses;        /* of them, since the last that came about */
    struct Kind *next;
} Kind;

typedef struct History {
    /* By exactness and size class. A kind is due once this reaches calls_before_race. */
    int16_t calls[COLLECTIVE_COUNT][2][SIZE_CLASSES];
    /* In the collectives without a common size: this rank's messages, sent less received. */
    uint64_t balance[COLLECTIVE_COUNT];
    unsigned changed; /* the collectives in which some winner is not the built-in choice */
    Kind *kinds[COLLECTIVE_COUNT];
    uint64_t members; /* a hash of them */
    uint64_t serial;  /* given by rank 0, and unique in the job */
    struct History *prev, *next;
} History;

/* Finding a history is agreed in a link. Each rank offers a few that it has kept, and one that all
 * offer goes on. Otherwise a new one starts. */
enum { HISTORY_OFFERS = 6 };

typedef struct {
    uint64_t kept[HISTORY_OFFERS]; /* their serials, or 0 */
    uint64_t fresh;
} HistoryOffer;

/* Takes the newest of the kept histories aside, into `offered`, until history_accept. */
HistoryOffer history_offer(History *offered[HISTORY_OFFERS]);

/* Leaves in `common` only what `other` offers too. */
void history_narrow(HistoryOffer *common, const HistoryOffer *other);

/* `common` is rank 0's offer, narrowed by all others. */
History *history_accept(const HistoryOffer *common, History *offered[HISTORY_OFFERS],
                        const int *members, int size);

/* Gives the offered ones back, but for one. */
void history_withdraw(History *offered[HISTORY_OFFERS], const History *except);

/* Keeps it for a while, in case its members make another communicator. It may be NULL. */
void history_keep(History *history);
void histories_stop(void);

/* The size up to which all calls of the collective take the built-in choice. */
uint64_t history_unchanged_bytes(const History *history, Collective collective);
