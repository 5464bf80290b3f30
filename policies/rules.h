/* The rules grammar, which serves variables, files and the built-in defaults:
 *
 *     bcast,reduce  bytes>256K nodes>=8  rectangle  segment=16K
 *     collectives   conditions           strategy   parameters
 */
#pragma once

#include "base/text.h"
#include "policies/strategy.h"

#include <stdio.h>

enum { RULES_MAX = 10000 };

typedef enum {
    QUANTITY_BYTES,
    QUANTITY_TOTAL, /* bytes times ranks */
    QUANTITY_RANKS,
    QUANTITY_NODES,
    QUANTITY_PPN, /* ranks for each node, rounded up */
    QUANTITY_AXES,
    QUANTITY_COUNT
} Quantity;

typedef struct {
    uint64_t low, high; /* both included */
} Interval;

/* Plain data, so that it can travel. */
typedef struct {
    unsigned collectives; /* never one that the strategy does not serve */
    int strategy;         /* an index into STRATEGIES */
    Interval when[QUANTITY_COUNT];
    Parameters parameters;
    uint64_t form; /* a Form, wide enough to leave no padding; the blocking one serves all three */
} Rule;

/* Starts zeroed. */
typedef struct {
    Rule *list;
    int count;
} Rules;

/* Appends the rules of a file's text; `name` is for messages. */
bool rules_parse_file(Rules *rules, const char *text, const char *name, Problem *problem);

/* Appends the rules of a variable's value, which lack the collective and are joined by ';'.
 * `collectives` is one collective or ALL_COLLECTIVES. */
bool rules_parse_value(Rules *rules, const char *text, unsigned collectives, Problem *problem);

void rules_free(Rules *rules);

/* A strategy with its parameters, as a rule ends. */
void strategy_print(int strategy, const Parameters *parameters, FILE *out);

/* One line of a rules file, with its newline. */
void rule_print(const Rule *rule, FILE *out);

/* What `auto` means, and what `shm` means without an algorithm, as the texts of rules files. On a
 * crowded node, the last come before SHM_RULES. */
extern const char DEFAULT_RULES[], SHM_RULES[], CROWDED_RULES[];

/* What `auto` races against its first choice. Here every rule that matches counts. */
extern const char CANDIDATE_RULES[];

/* One of those, parsed. */
Rules rules_built_in(const char *text);
