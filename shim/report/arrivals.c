#include "shim/report/arrivals.h"

#include "base/memory.h"
#include "shim/job/job.h"
#include "shim/report/clocks.h"
#include "shim/report/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In a job with many small communicators, rows are thinned out so that about MOST_CALLS are
 * matched, but none to under FEW_SAMPLES. */
enum { MOST_CALLS = 1 << 15, FEW_SAMPLES = 16 };

/* The entries that a rank may have waited for: the latest few, latest first, and then the root's.
 */
enum { LATEST = 6, SOURCE = LATEST, ENTRIES };

typedef struct {
    double seconds; /* -INFINITY for none */
    int rank;
} Entry;

/* One call, as far as the ranks that were heard saw it. Times are on rank 0's clock. */
typedef struct {
    uint64_t id;
    RowKey key; /* of one of those ranks */
    int heard;
    Entry entries[ENTRIES];
    double first_exit, least_cost;
} Matched;

static Records calls;
static double (*delays)[ENTRIES]; /* by call: the waiting for each entry */

static int compare_ids(const void *a, const void *b) {
    const Matched *left = a, *right = b;
    return (left->id > right->id) - (left->id < right->id);
}

static void insert_entry(Entry latest[LATEST], Entry entry) {
    for (int place = 0; place < LATEST; place++) {
        Entry held = latest[place];
        if (entry.seconds > held.seconds) {
            latest[place] = entry;
            entry = held;
        }
    }
}

static void combine(void *record, const void *equal) {
    Matched *call = record;
    const Matched *other = equal;
    call->heard += other->heard;
    for (int place = 0; place < LATEST; place++)
        insert_entry(call->entries, other->entries[place]);
    if (other->entries[SOURCE].seconds > call->entries[SOURCE].seconds)
        call->entries[SOURCE] = other->entries[SOURCE];
    call->first_exit = fmin(call->first_exit, other->first_exit);
    call->least_cost = fmin(call->least_cost, other->least_cost);
}

static Matched read_sample(const Row *row, const Sample *sample, double tick_seconds) {
    double entry = clocks_common(sample->taken - sample->age * tick_seconds);
    Matched call = {sample->id, row->key, .heard = 1,
                    .first_exit = entry + sample->span * tick_seconds,
                    .least_cost = sample->cost * tick_seconds};
    for (int place = 0; place < ENTRIES; place++) {
        bool is_own = place == 0 || (place == SOURCE && sample->is_source);
        call.entries[place] = (Entry){is_own ? entry : -INFINITY, job.rank};
    }
    return call;
}

/* How often the rows' samples must be halved. */
static int agree_on_halvings(const Row *rows, int count) {
    double own = 0;
    for (int index = 0; index < count; index++)
        own += (double)rows[index].sample_count / (double)rows[index].key.ranks;
    library.Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, job.comm);
    return own > MOST_CALLS ? ilogb(own / MOST_CALLS) + 1 : 0;
}

static void keep_complete_calls(void) {
    Matched *list = calls.list;
    int kept = 0;
    for (int index = 0; index < calls.count; index++)
        if (list[index].heard == list[index].key.ranks)
            list[kept++] = list[index];
    calls.count = kept;
}

void arrivals_match(Row *rows, int count, double tick_seconds) {
    int halvings = agree_on_halvings(rows, count), listed = 0;
    Matched *list = array_grow(NULL, 0, sizeof *list);
    for (Row *row = rows; row < rows + count; row++) {
        for (int turn = 0; turn < halvings && row->sample_count >= 2 * FEW_SAMPLES; turn++)
            row_halve_samples(row);
        for (int index = 0; index < row->sample_count; index++) {
            list = array_grow(list, listed, sizeof *list);
            list[listed++] = read_sample(row, &row->samples[index], tick_seconds);
        }
    }
    calls = (Records){list, listed, sizeof *list, compare_ids, combine};
    records_gather(&calls);
    keep_complete_calls();
    records_share(&calls);
    delays = allocate(calls.count, sizeof *delays);
}

void arrivals_free(void) {
    free_large(calls.list);
    free_large(delays);
    calls = (Records){0};
}

/* Nobody leaves some calls before all have entered them, unless the clocks have drifted apart. */
static bool contradicts_clocks(const Matched *call) {
    return call->key.event < COLLECTIVE_COUNT && collective_in(call->key.event, SYNCHRONIZING) &&
           call->entries[0].seconds > call->first_exit;
}

/* The latest entry before this rank left. */
static int find_awaited(const Matched *call, const Matched *own) {
    int place = 0;
    while (place < LATEST && call->entries[place].seconds > own->first_exit)
        place++;
    return place;
}

static double find_transfer(const Matched *call, const Matched *own, double weight) {
    if (contradicts_clocks(call))
        return call->least_cost;
    int awaited = find_awaited(call, own);
    double transfer =
        fmin(fmax(own->first_exit - call->entries[awaited].seconds, 0), own->least_cost);
    delays[call - (Matched *)calls.list][awaited] += weight * (own->least_cost - transfer);
    return transfer;
}

Evidence arrivals_weigh(const Row *row, double tick_seconds) {
    Evidence evidence = {0};
    double longest = 0;
    for (int index = 0; index < row->sample_count; index++) {
        Matched own = read_sample(row, &row->samples[index], tick_seconds);
        const Matched *call = bsearch(&own, calls.list, calls.count, calls.size, compare_ids);
        if (!call)
            continue;
        double transfer = find_transfer(call, &own, ldexp(1, row->halvings));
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

void arrivals_add_up(void) {
    library.Reduce(job.rank == 0 ? MPI_IN_PLACE : delays, delays, calls.count * ENTRIES, MPI_DOUBLE,
                   MPI_SUM, 0, job.comm);
}

Latecomer arrivals_latecomer(const RowKey *key) {
    double *caused = allocate(job.ranks, sizeof *caused), total = 0;
    int most = 0;
    for (int index = 0; index < calls.count; index++) {
        const Matched *call = (Matched *)calls.list + index;
        if (key && memcmp(key, &call->key, sizeof *key) != 0)
            continue;
        for (int place = 0; place < ENTRIES; place++) {
            int rank = call->entries[place].rank;
            total += delays[index][place];
            caused[rank] += delays[index][place];
            most = caused[rank] > caused[most] ? rank : most;
        }
    }
    Latecomer last = total > 0 ? (Latecomer){most, caused[most] / total} : (Latecomer){-1, NAN};
    free_large(caused);
    return last;
}
