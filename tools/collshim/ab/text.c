/* The results on a terminal. */
#include "base/memory.h"
#include "base/table.h"
#include "tools/collshim/ab/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS_SHOWN = 6 };

static void summaries_print(FILE *out, const Results *results) {
    const Experiment *experiment = results->experiment;
    Table table = {.alignment = "lrrrrrrrll"};
    table_add_row(&table, "variant", "runs", "wall time", experiment->metric ? "metric" : "",
                  "in collectives", "waiting", "rerouted", "speed-up", "95% interval", "verdict");
    for (int index = 0; index < experiment->variant_count; index++) {
        const Variant *variant = &experiment->variants[index];
        const Summary *summary = &results->summaries[index];
        table_add_row(&table, variant->name, format_count(variant->run_count).text,
                      format_seconds(summary->seconds).text,
                      experiment->metric ? format_number(summary->figure).text : "",
                      format_seconds(summary->collectives.busy_seconds).text,
                      format_seconds(spent_wait_seconds(&summary->collectives)).text,
                      format_percent(summary->rerouted_share).text,
                      format_ratio(summary->outcome.comparison.speedup).text,
                      summary_interval(summary).text,
                      verdict_name(summary->outcome.comparison.verdict));
    }
    table_flush(&table, out, "");
}

static int greatest_change_first(const void *left, const void *right, void *variant) {
    double a = fabs(bucket_saving(left, *(int *)variant));
    double b = fabs(bucket_saving(right, *(int *)variant));
    return (a < b) - (a > b);
}

static void changes_print(FILE *out, const Results *results, int variant) {
    const Variant *variants = results->experiment->variants;
    int count = results->breakdown.count;
    if (!count || !variants[0].profile_count || !variants[variant].profile_count)
        return;
    Bucket *buckets = allocate(count, sizeof *buckets);
    memcpy(buckets, results->breakdown.buckets, count * sizeof *buckets);
    qsort_r(buckets, count, sizeof *buckets, greatest_change_first, &variant);
    fprintf(out, "\nWhere %s differs most from %s:\n", variants[variant].name, variants[0].name);
    Table table = {.alignment = "llrrrrl"};
    table_add_row(&table, "collective", "bytes", "calls", "baseline", "variant", "saved", "ran as");
    for (const Bucket *bucket = buckets; bucket < buckets + LESSER(count, BUCKETS_SHOWN);
         bucket++) {
        const Cost *cost = &bucket->costs[variant];
        table_add_row(&table, bucket->collective, bucket_sizes(bucket).text,
                      format_count(cost->calls).text,
                      format_seconds(bucket->costs[0].spent.busy_seconds).text,
                      format_seconds(cost->spent.busy_seconds).text,
                      format_seconds(bucket_saving(bucket, variant)).text, cost->strategy);
    }
    table_flush(&table, out, "  ");
    free(buckets);
}

void results_print_text(FILE *out, const void *data) {
    const Results *results = data;
    const Experiment *experiment = results->experiment;
    summaries_print(out, results);
    for (int index = 0; index < experiment->variant_count; index++) {
        const Variant *variant = &experiment->variants[index];
        if (variant->failure) {
            fprintf(out, "\n%s failed: %s\n", variant->name, variant->failure);
            job_output_quote(out, variant->output_path, variant->output_tail);
        } else if (index > 0) {
            changes_print(out, results, index);
        }
    }
    fprintf(out, "\n%s.\n", results->headline);
    for (size_t index = 0; index < json_array_size(results->notes); index++)
        fprintf(out, "%s\n", json_string_value(json_array_get(results->notes, index)));
}
