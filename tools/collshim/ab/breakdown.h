/* Time by collective and size, side by side for the variants, from their profiled runs. */
#pragma once

#include "tools/collshim/ab/variant.h"
#include "tools/collshim/support/spent.h"

typedef struct {
    Spent spent; /* the median of the profiled runs */
    json_int_t calls;
    const char *strategy; /* the one that ran most of the calls; "" if there were none */
} Cost;

/* Strings belong to the variants' reports. */
typedef struct {
    const char *collective;
    json_int_t max_bytes;
    Cost *costs;         /* one for each variant */
    double most_seconds; /* without waiting, over the variants */
} Bucket;

typedef struct {
    Bucket *buckets; /* costliest first */
    int count;
} Breakdown;

Breakdown breakdown_create(const Variant *variants, int variant_count);
void breakdown_free(Breakdown *breakdown);

/* Seconds that a variant spends less than the baseline, without waiting; NAN if either was not
 * profiled. */
double bucket_saving(const Bucket *bucket, int variant);

/* The sizes in a bucket, such as "<= 4K"; empty for calls without data. */
Label bucket_sizes(const Bucket *bucket);
