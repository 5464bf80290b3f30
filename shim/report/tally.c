#include "shim/report/tally.h"

#include "base/lock.h"
#include "base/memory.h"
#include "shim/comm/states.h"

#include <stdlib.h>

typedef struct {
    Row row;
    UT_hash_handle hh;
} Entry;

static Lock lock;
static Entry *table, *recent[64];

OUT_OF_LINE void tally_merge(const Row *row) {
    const RowKey *key = &row->key;
    lock_take(&lock);
    Entry **slot =
        &recent[(key->event * 5 + key->form * 23 + key->bucket + key->ranks * 11) % LENGTH(recent)];
    if (!*slot || memcmp(&(*slot)->row.key, key, sizeof *key) != 0)
        HASH_FIND(hh, table, key, sizeof *key, *slot);
    if (!*slot) {
        *slot = allocate(1, sizeof(Entry));
        (*slot)->row.key = *key;
        HASH_ADD(hh, table, row.key, sizeof *key, *slot);
    }
    (*slot)->row.calls += row->calls;
    (*slot)->row.seen += row->seen;
    (*slot)->row.time += row->time;
    lock_give(&lock);
}

static Row row_create(int event, size_t bytes, uint64_t start) {
    int bucket = bytes <= 1 ? (int)bytes : 65 - __builtin_clzll(bytes - 1);
    return (Row){.key = {.event = event, .strategy = STRATEGY_NATIVE, .bucket = bucket},
                 .seen = 1,
                 .time = (double)(int64_t)(tally_ticks() - start)};
}

/* Rank 0 counts a call; of an intercommunicator, the one that is lower in the world. */
static void place_row(Row *row, const Communicator *state) {
    const Team *remote = state ? state->remote.team : NULL;
    row->key.ranks = state ? state->size + (remote ? remote->size : 0) : 1;
    row->calls = !state || (state->rank == 0 && (!remote || communicator_is_lower(state)));
}

size_t tally_bytes(const Operands *operands) {
    if (!job.options.report || !collective_has(operands->collective, LOCAL_SIZES))
        return operands->bytes;
    const Blocks *own = operands->send.number ? &operands->send : &operands->receive;
    return own->number ? blocks_total_bytes(own) / own->number : 0;
}

void tally_collective(const Communicator *state, const Call *call, const Outcome *outcome,
                      uint64_t start) {
    Row row = row_create(call->collective, outcome->bytes, start);
    row.key.form = call->form;
    row.key.strategy = outcome->strategy;
    if (outcome->obstacles) {
        row.key.passed = outcome->passed;
        row.key.obstacle = __builtin_ffs((int)outcome->obstacles);
    } else if (outcome->lost_race) {
        row.key.passed = STRATEGY_AUTO;
        row.key.obstacle = OBSTACLE_LOST_RACE + 1;
    }
    place_row(&row, state);
    /* Of the root's group, only the root knows what an intercommunicator's broadcast did. */
    bool across = state && state->inter && call->collective == BCAST;
    if (across)
        row.calls = call->root == MPI_ROOT;
    if (!across || call->root != MPI_PROC_NULL)
        tally_merge(&row);
}

void tally_event(Event event, MPI_Comm comm, uint64_t start) {
    Row row = row_create(event, 0, start);
    place_row(&row, state_find(comm));
    tally_merge(&row);
}

void tally_scale(double seconds_per_tick) {
    lock_take(&lock);
    for (Entry *entry = table; entry; entry = entry->hh.next)
        entry->row.time *= seconds_per_tick;
    lock_give(&lock);
}

static int compare_rows(const void *a, const void *b) {
    const RowKey *left = a, *right = b;
    int order = left->event - right->event;
    order = order ? order : left->form - right->form;
    order = order ? order : (int)(right->ranks - left->ranks);
    return order ? order : memcmp(left, right, sizeof *left);
}

Row *tally_rows(int *count) {
    lock_take(&lock);
    Row *rows = allocate(HASH_COUNT(table), sizeof *rows);
    *count = 0;
    for (const Entry *entry = table; entry; entry = entry->hh.next)
        rows[(*count)++] = entry->row;
    lock_give(&lock);
    qsort(rows, *count, sizeof *rows, compare_rows);
    return rows;
}

const char *row_name(const RowKey *key) {
    static const char *const names[] = {
        "comm_split",        "comm_split_type",  "comm_dup",       "comm_create",
        "comm_create_group", "cart_create",      "cart_sub",       "graph_create",
        "dist_graph_create", "intercomm_create", "intercomm_merge"};
    if (key->event < COLLECTIVE_COUNT)
        return collective_name_in(key->event, key->form);
    return names[key->event - COLLECTIVE_COUNT];
}
