/* The counts and times of one kind of call, with a sample of its calls. */
#pragma once

#include "policies/collective.h"

#include <stdint.h>

/* What is counted but never rerouted. The numbers go on from the collectives'. */
typedef enum {
    EVENT_COMM_SPLIT = COLLECTIVE_COUNT,
    EVENT_COMM_SPLIT_TYPE,
    EVENT_COMM_DUP,
    EVENT_COMM_CREATE,
    EVENT_COMM_CREATE_GROUP,
    EVENT_CART_CREATE,
    EVENT_CART_SUB,
    EVENT_GRAPH_CREATE,
    EVENT_DIST_GRAPH_CREATE,
    EVENT_INTERCOMM_CREATE,
    EVENT_INTERCOMM_MERGE,
} Event;

/* No padding, so the bytes can be compared. */
typedef struct {
    uint8_t event, form, strategy;
    uint8_t bucket;           /* 0 for no bytes, or else b for up to 2^(b-1) */
    uint8_t passed, obstacle; /* the strategy that gave way, and to what: 0 for nothing, or an
                                 Obstacle plus 1 */
    uint8_t unused[2];
    int64_t ranks;
} RowKey;

/* One rank's part in one call. */
typedef struct {
    uint64_t id;    /* a hash that all ranks of the call arrive at alone */
    double taken;   /* when the sample was, in seconds on this rank's clock */
    float age;      /* ticks from the call's start until then */
    float span;     /* ticks from its start to its end */
    float cost;     /* those of them that the rank spent on it */
    bool is_source; /* it is the root, and the others need its data */
} Sample;

typedef struct {
    RowKey key;
    uint64_t calls; /* those that this rank counts for its whole communicator */
    uint64_t seen;  /* all that it took part in */
    uint64_t ticks;
    /* The calls whose ids have `halvings` leading zeros, so all ranks keep the same ones. */
    Sample *samples;
    int sample_count, halvings;
} Row;

static inline bool row_wants(const Row *row, uint64_t id) {
    return id <= UINT64_MAX >> row->halvings;
}

/* Keeps a sample that it wants, within a fixed bound on memory. */
void row_add_sample(Row *row, const Sample *sample);

void row_halve_samples(Row *row);

/* For qsort, of anything that starts with a RowKey. */
int row_compare(const void *a, const void *b);

const char *event_name(int event, Form form);
