#include "tools/collshim/ab/breakdown.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool bucket_holds(const Bucket *bucket, const ReportRow *row) {
    return bucket->max_bytes == row->max_bytes && !strcmp(bucket->collective, row->collective);
}

static void buckets_add(Breakdown *breakdown, const Report *report) {
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++) {
        int index = 0;
        while (index < breakdown->count && !bucket_holds(&breakdown->buckets[index], row))
            index++;
        if (index < breakdown->count)
            continue;
        breakdown->buckets = array_grow(breakdown->buckets, index, sizeof(Bucket));
        breakdown->buckets[breakdown->count++] =
            (Bucket){.collective = row->collective, .max_bytes = row->max_bytes};
    }
}

static Cost cost_in_report(const Bucket *bucket, const Report *report) {
    Cost cost = {.strategy = ""};
    json_int_t most_calls = -1;
    for (const ReportRow *row = report->rows; row < report->rows + report->row_count; row++) {
        if (!bucket_holds(bucket, row))
            continue;
        spent_add(&cost.spent, row);
        cost.calls += row->calls;
        /* A communicator of one rank has nothing to choose, so it names the strategy only alone. */
        json_int_t calls = row->comm_size > 1 ? row->calls : 0;
        if (calls > most_calls) {
            most_calls = calls;
            cost.strategy = row->strategy;
        }
    }
    return cost;
}

static Cost cost_in_variant(const Bucket *bucket, const Variant *variant) {
    Cost cost = {.strategy = ""};
    Spent *runs = allocate(variant->profile_count, sizeof *runs);
    for (int index = 0; index < variant->profile_count; index++) {
        cost = cost_in_report(bucket, &variant->profiles[index].report);
        runs[index] = cost.spent;
    }
    cost.spent = spent_median(runs, variant->profile_count);
    free(runs);
    return cost;
}

static int costliest_first(const void *left, const void *right) {
    double a = ((const Bucket *)left)->most_seconds, b = ((const Bucket *)right)->most_seconds;
    return (a < b) - (a > b);
}

Breakdown breakdown_create(const Variant *variants, int variant_count) {
    Breakdown breakdown = {allocate(1, sizeof(Bucket)), 0};
    for (const Variant *variant = variants; variant < variants + variant_count; variant++)
        for (int index = 0; index < variant->profile_count; index++)
            buckets_add(&breakdown, &variant->profiles[index].report);
    for (int index = 0; index < breakdown.count; index++) {
        Bucket *bucket = &breakdown.buckets[index];
        bucket->costs = allocate(variant_count, sizeof(Cost));
        for (int variant = 0; variant < variant_count; variant++) {
            bucket->costs[variant] = cost_in_variant(bucket, &variants[variant]);
            bucket->most_seconds =
                fmax(bucket->most_seconds, bucket->costs[variant].spent.busy_seconds);
        }
    }
    qsort(breakdown.buckets, breakdown.count, sizeof(Bucket), costliest_first);
    return breakdown;
}

void breakdown_free(Breakdown *breakdown) {
    for (int index = 0; index < breakdown->count; index++)
        free(breakdown->buckets[index].costs);
    free(breakdown->buckets);
}

double bucket_saving(const Bucket *bucket, int variant) {
    return bucket->costs[0].spent.busy_seconds - bucket->costs[variant].spent.busy_seconds;
}

Label bucket_sizes(const Bucket *bucket) {
    Label label = {""};
    if (bucket->max_bytes)
        snprintf(label.text, sizeof label.text, "<= %.40s", format_bytes(bucket->max_bytes).text);
    return label;
}
