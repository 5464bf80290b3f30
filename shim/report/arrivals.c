#include "shim/report/arrivals.h"

#include "base/memory.h"
#include "shim/job/job.h"
#include "shim/report/clocks.h"
#include "shim/report/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In a job with many small communicators, only about so many calls are matched. */
enum { MOST_CALLS = 1 << 16 };

/* One call, as far as the ranks that were heard saw it. Times are on rank 0's clock. */
typedef struct {
    uint64_t id;
    RowKey key; /* of the rank that counts it */
    int heard, first_rank, last_rank;
    double first_entry, last_entry, source_entry, first_exit;
    double least_cost, most_cost;
    double weight; /* the calls that it stands for */
} Arrival;

static Records calls;

static int compare_ids(const void *a, const void *b) {
    const Arrival *left = a, *right = b;
    return (left->id > right->id) - (left->id < right->id);
}

static void combine(void *record, const void *equal) {
    Arrival *call = record;
    const Arrival *other = equal;
    call->heard += other->heard;
    if (other->first_rank < call->first_rank) {
        call->first_rank = other->first_rank;
        call->key = other->key;
    }
    if (other->last_entry > call->last_entry) {
        call->last_entry = other->last_entry;
        call->last_rank = other->last_rank;
    }
    call->first_entry = fmin(call->first_entry, other->first_entry);
    call->source_entry = fmax(call->source_entry, other->source_entry);
    call->first_exit = fmin(call->first_exit, other->first_exit);
    call->least_cost = fmin(call->least_cost, other->least_cost);
    call->most_cost = fmax(call->most_cost, other->most_cost);
    call->weight = fmax(call->weight, other->weight);
}

static Arrival read_sample(const Row *row, const Sample *sample, double tick_seconds) {
    double entry = clocks_common(sample->taken - (double)sample->age * tick_seconds);
    double cost = (double)sample->cost * tick_seconds;
    return (Arrival){.id = sample->id,
                     .key = row->key,
                     .heard = 1,
                     .first_rank = job.rank,
                     .last_rank = job.rank,
                     .first_entry = entry,
                     .last_entry = entry,
                     .source_entry = sample->is_source ? entry : -INFINITY,
                     .first_exit = entry + (double)sample->span * tick_seconds,
                     .least_cost = cost,
                     .most_cost = cost,
                     .weight = ldexp(1, row->halvings)};
}

static uint64_t agree_on_stride(const Row *rows, int count) {
    double total = 0;
    for (int index = 0; index < count; index++)
        total += (double)rows[index].sample_count / (double)rows[index].key.ranks;
    uint64_t whole = (uint64_t)ceil(total);
    library.Allreduce(MPI_IN_PLACE, &whole, 1, MPI_UINT64_T, MPI_SUM, job.comm);
    return whole / MOST_CALLS + 1;
}

static void keep_complete_calls(void) {
    Arrival *list = calls.list;
    int kept = 0;
    for (int index = 0; index < calls.count; index++)
        if (list[index].heard == list[index].key.ranks)
            list[kept++] = list[index];
    calls.count = kept;
}

void arrivals_match(const Row *rows, int count, double tick_seconds) {
    uint64_t stride = agree_on_stride(rows, count);
    Arrival *list = array_grow(NULL, 0, sizeof *list);
    int listed = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        for (int index = 0; index < row->sample_count; index++) {
            if (row->samples[index].id % stride)
                continue;
            list = array_grow(list, listed, sizeof *list);
            list[listed++] = read_sample(row, &row->samples[index], tick_seconds);
        }
    }
    calls = (Records){list, listed, sizeof *list, compare_ids, combine};
    records_gather(&calls);
    keep_complete_calls();
    library.Bcast(&calls.count, 1, MPI_INT, 0, job.comm);
    calls.list = reallocate(calls.list, calls.count + 1, calls.size);
    library.Bcast(calls.list, calls.count * (int)calls.size, MPI_BYTE, 0, job.comm);
}

void arrivals_free(void) {
    free_large(calls.list);
    calls = (Records){0};
}

static double find_transfer(const Arrival *call, const Arrival *own) {
    /* Nobody leaves such a call before all have entered it, so the clocks have drifted apart. */
    bool is_mutual =
        call->key.event < COLLECTIVE_COUNT && collective_in(call->key.event, SYNCHRONIZING);
    if (is_mutual && call->last_entry > call->first_exit)
        return call->least_cost;
    /* A rank that left before the last one came can have waited for the root. */
    double awaited = call->last_entry < own->first_exit ? call->last_entry : call->source_entry;
    return fmin(fmax(own->first_exit - awaited, 0), own->least_cost);
}

Evidence arrivals_weigh(const Row *row, double tick_seconds) {
    Evidence evidence = {0};
    double longest = 0;
    for (int index = 0; index < row->sample_count; index++) {
        Arrival own = read_sample(row, &row->samples[index], tick_seconds);
        const Arrival *call = bsearch(&own, calls.list, calls.count, calls.size, compare_ids);
        if (!call)
            continue;
        double transfer = find_transfer(call, &own);
        evidence.transfer_seconds += transfer;
        evidence.samples++;
        longest = fmax(longest, transfer);
    }
    /* One stall that happens to be in the sample would count for thousands. */
    if (row->halvings && evidence.samples > 1) {
        evidence.transfer_seconds -= longest;
        evidence.samples--;
    }
    return evidence;
}

Latecomer arrivals_latecomer(const RowKey *key) {
    double *delays = allocate(job.ranks, sizeof *delays), total = 0;
    int most = 0;
    const Arrival *list = calls.list;
    for (const Arrival *call = list; call < list + calls.count; call++) {
        if (key && memcmp(key, &call->key, sizeof *key) != 0)
            continue;
        double delay = call->weight * fmin(call->last_entry - call->first_entry, call->most_cost);
        total += delay;
        delays[call->last_rank] += delay;
        most = delays[call->last_rank] > delays[most] ? call->last_rank : most;
    }
    Latecomer last = total > 0 ? (Latecomer){most, delays[most] / total} : (Latecomer){-1, NAN};
    free_large(delays);
    return last;
}
