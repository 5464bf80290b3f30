#include "shim/report/totals.h"

#include "base/format.h"
#include "shim/report/arrivals.h"
#include "shim/report/findings.h"
#include "shim/report/records.h"
#include "shim/report/tally.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_SITES = 100 };

/* A row, summed over some ranks. */
typedef struct {
    RowKey key;
    uint64_t calls, seen;
    int ranks;
    double seconds, least, most;
    Evidence evidence;
} Total;

static void add_total(void *record, const void *equal) {
    Total *total = record;
    const Total *other = equal;
    total->calls += other->calls;
    total->seen += other->seen;
    total->ranks += other->ranks;
    total->seconds += other->seconds;
    total->least = fmin(total->least, other->least);
    total->most = fmax(total->most, other->most);
    total->evidence.transfer_seconds += other->evidence.transfer_seconds;
    total->evidence.samples += other->evidence.samples;
}

static Records list_totals(const Row *rows, int count, double tick_seconds, bool is_alone) {
    Total *totals = allocate(count, sizeof *totals);
    for (int index = 0; index < count; index++) {
        const Row *row = &rows[index];
        double seconds = (double)row->ticks * tick_seconds;
        totals[index] = (Total){.key = row->key,
                                .calls = is_alone ? row->seen : row->calls,
                                .seen = row->seen,
                                .seconds = seconds};
        if (!is_alone)
            totals[index].evidence = arrivals_weigh(row, tick_seconds);
    }
    qsort(totals, count, sizeof *totals, row_compare);
    return (Records){totals, count, sizeof *totals, row_compare, add_total};
}

static bool are_alike(const RowKey *a, const RowKey *b) {
    return a->event == b->event && a->form == b->form && a->ranks == b->ranks &&
           a->strategy == b->strategy;
}

/* The row of the same kind of call that is counted, and nearest in size; or else the key itself. */
static RowKey find_home(const Records *all, RowKey key) {
    RowKey home = key;
    int least = INT_MAX;
    for (const Total *total = all->list; total < (Total *)all->list + all->count; total++) {
        int distance = 2 * abs(total->key.bucket - key.bucket) + (row_compare(total, &key) != 0);
        if (total->calls && are_alike(&total->key, &key) && distance < least) {
            least = distance;
            home = total->key;
        }
    }
    return home;
}

/* In a v-form, ranks whose sizes differ from the counting rank's fill rows with no calls. Each rank
 * moves that time to a row that has some, before its own total can be compared with the others'. */
static void gather_totals(Records *totals) {
    Total *own = totals->list;
    Records all = *totals;
    all.list = memcpy(allocate(all.count, all.size), own, all.count * all.size);
    records_gather(&all);
    records_share(&all);
    for (int index = 0; index < totals->count; index++)
        own[index].key = find_home(&all, own[index].key);
    free_large(all.list);
    records_fold(totals);
    for (int index = 0; index < totals->count; index++) {
        own[index].ranks = 1;
        own[index].least = own[index].most = own[index].seconds;
    }
    records_gather(totals);
}

/* Transfer times vary far less than waits do, so the sample gives those, and the rest is waiting.
 */
static double estimate_waiting(const Total *total) {
    const Evidence *evidence = &total->evidence;
    if (!evidence->samples)
        return total->key.ranks > 1 && total->seen ? NAN : 0;
    double transfer = evidence->transfer_seconds / evidence->samples * (double)total->seen;
    return fmax(total->seconds - transfer, 0);
}

static ReportRow read_total(const Total *total, bool is_alone) {
    const RowKey *key = &total->key;
    ReportRow row = {.collective = event_name(key->event, key->form),
                     .strategy = STRATEGIES[key->strategy].name,
                     .comm_size = (int)key->ranks,
                     .max_bytes = key->bucket ? 1LL << (key->bucket - 1) : 0,
                     .calls = (long long)total->calls,
                     .seconds = total->seconds,
                     .wait_seconds = NAN,
                     .min_seconds = NAN,
                     .max_seconds = NAN,
                     .last = {-1, NAN}};
    row.reason = key->obstacle ? format_string("%s %s", STRATEGIES[key->passed].name,
                                               obstacle_text(key->obstacle - 1))
                               : string_copy("");
    if (is_alone)
        return row;
    row.seconds /= job.ranks;
    row.wait_seconds = estimate_waiting(total) / job.ranks;
    row.min_seconds = total->ranks < job.ranks ? 0 : total->least;
    row.max_seconds = total->most;
    row.last = arrivals_latecomer(key);
    return row;
}

static void add_rows(Report *report, Records *totals) {
    report->row_count = totals->count;
    report->rows = allocate(totals->count, sizeof *report->rows);
    for (int index = 0; index < totals->count; index++)
        report->rows[index] = read_total((Total *)totals->list + index, report->is_partial);
}

static int compare_places(const void *a, const void *b) {
    const Site *left = a, *right = b;
    if (left->place.offset != right->place.offset)
        return left->place.offset < right->place.offset ? -1 : 1;
    int order = (left->event - right->event) * FORM_COUNT + left->form - right->form;
    return order ? order : strcmp(left->place.object, right->place.object);
}

static void add_site(void *record, const void *equal) {
    Site *site = record;
    const Site *other = equal;
    site->seen = GREATER(site->seen, other->seen);
    site->seconds += other->seconds;
}

static Records list_sites(double tick_seconds) {
    int count;
    Site *sites = tally_sites(&count);
    for (int index = 0; index < count; index++)
        sites[index].seconds = (double)sites[index].ticks * tick_seconds;
    return (Records){sites, count, sizeof *sites, compare_places, add_site};
}

static int compare_times(const void *a, const void *b) {
    const Site *left = a, *right = b;
    return (left->seconds < right->seconds) - (left->seconds > right->seconds);
}

/* The report takes the list, which holds its strings. */
static void add_sites(Report *report, Records *records) {
    Site *sites = report->document = records->list;
    qsort(sites, records->count, sizeof *sites, compare_times);
    report->site_count = LESSER(records->count, MOST_SITES);
    report->sites = allocate(report->site_count, sizeof *report->sites);
    for (int index = 0; index < report->site_count; index++) {
        const Site *site = &sites[index];
        report->sites[index] =
            (ReportSite){.collective = event_name(site->event, site->form),
                         .object = site->place.object,
                         .build_id = site->place.build_id,
                         .function = site->place.function,
                         .offset = (long long)site->place.offset,
                         .calls = (long long)site->seen,
                         .seconds = site->seconds / (report->is_partial ? 1 : job.ranks),
                         .file = ""};
    }
}

static Report report_create(double seconds, bool is_partial) {
    Report report = {job.ranks, job.topology.nodes, seconds, is_partial, .last = {-1, NAN}};
    report.races = findings_list_races(&report.race_count);
    return report;
}

Report totals_of_job(void) {
    double seconds = clocks_elapsed(), tick_seconds = clocks_tick_seconds();
    library.Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, job.comm);
    clocks_stop();
    int count;
    Row *rows = tally_rows(&count);
    arrivals_match(rows, count, tick_seconds);
    Records totals = list_totals(rows, count, tick_seconds, false);
    Records sites = list_sites(tick_seconds);
    arrivals_add_up();
    gather_totals(&totals);
    records_gather(&sites);
    Report report = report_create(seconds, false);
    add_sites(&report, &sites);
    if (job.rank == 0) {
        add_rows(&report, &totals);
        report.last = arrivals_latecomer(NULL);
    }
    arrivals_free();
    free(totals.list);
    free(rows);
    return report;
}

Report totals_of_rank(void) {
    int count;
    Row *rows = tally_rows(&count);
    double tick_seconds = clocks_tick_seconds();
    Records totals = list_totals(rows, count, tick_seconds, true);
    Records sites = list_sites(tick_seconds);
    Report report = report_create(clocks_elapsed(), true);
    add_sites(&report, &sites);
    add_rows(&report, &totals);
    free(totals.list);
    free(rows);
    return report;
}

void totals_free(Report *report) {
    for (int index = 0; index < report->row_count; index++)
        free((char *)report->rows[index].reason);
    free(report->rows);
    free(report->sites);
    free(report->races);
    free_large(report->document);
}
