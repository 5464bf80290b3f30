/* The results for other programs. */
#include "base/memory.h"
#include "tools/collshim/ab/results.h"

#include <math.h>
#include <stdlib.h>

static json_t *number_or_null(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *text_or_null(const char *text) {
    if (!text)
        return json_null();
    char *printable = format_printable(text);
    json_t *string = json_string(printable);
    free(printable);
    return string;
}

static json_t *runs_describe(const Experiment *experiment, const Variant *variant) {
    json_t *runs = json_array();
    for (int run = 0; run < variant->run_count; run++)
        json_array_append_new(
            runs, json_pack("{s:f, s:o*}", "seconds", variant->seconds[run], "metric",
                            experiment->metric ? json_real(variant->figures[run]) : NULL));
    return runs;
}

static json_t *cost_describe(const Bucket *bucket, int variant) {
    const Cost *cost = &bucket->costs[variant];
    return json_pack("{s:s, s:I, s:s, s:I, s:f, s:o, s:o, s:o}", "collective", bucket->collective,
                     "max_bytes", bucket->max_bytes, "strategy", cost->strategy, "calls",
                     cost->calls, "seconds", cost->spent.seconds, "saved_seconds",
                     number_or_null(bucket->costs[0].spent.seconds - cost->spent.seconds),
                     "wait_seconds", number_or_null(spent_wait_seconds(&cost->spent)),
                     "saved_busy_seconds", number_or_null(bucket_saving(bucket, variant)));
}

static json_t *costs_describe(const Breakdown *breakdown, int variant) {
    json_t *rows = json_array();
    for (int index = 0; index < breakdown->count; index++)
        if (isfinite(breakdown->buckets[index].costs[variant].spent.seconds))
            json_array_append_new(rows, cost_describe(&breakdown->buckets[index], variant));
    return rows;
}

static json_t *verdict_describe(Judgement verdict) {
    return verdict == VERDICT_NONE ? json_null() : json_string(verdict_name(verdict));
}

static json_t *variant_describe(const Results *results, int index) {
    const Experiment *experiment = results->experiment;
    const Variant *variant = &experiment->variants[index];
    const Summary *summary = &results->summaries[index];
    const struct {
        const char *key;
        json_t *value;
    } members[] = {{"name", json_string(variant->name)},
                   {"median_seconds", number_or_null(summary->seconds)},
                   {"median_metric", number_or_null(experiment->metric ? summary->figure : NAN)},
                   {"speedup", number_or_null(summary->outcome.comparison.speedup)},
                   {"low", number_or_null(summary->outcome.comparison.low)},
                   {"high", number_or_null(summary->outcome.comparison.high)},
                   {"verdict", verdict_describe(summary->outcome.comparison.verdict)},
                   {"no_verdict_reason", text_or_null(doubt_name(summary->outcome.doubt))},
                   {"total_speedup", number_or_null(summary->outcome.total_speedup)},
                   {"collective_seconds", number_or_null(summary->collectives.seconds)},
                   {"wait_seconds", number_or_null(spent_wait_seconds(&summary->collectives))},
                   {"collective_share", number_or_null(summary->collective_share)},
                   {"rerouted_share", number_or_null(summary->rerouted_share)},
                   {"failure", text_or_null(variant->failure)},
                   {"output_file", text_or_null(variant->output_path)},
                   {"output_tail", text_or_null(variant->output_tail)},
                   {"runs", runs_describe(experiment, variant)},
                   {"collectives", costs_describe(&results->breakdown, index)}};
    json_t *object = json_object();
    for (int member = 0; member < LENGTH(members); member++)
        json_object_set_new(object, members[member].key, members[member].value);
    return object;
}

void results_print_json(FILE *out, const void *data) {
    const Results *results = data;
    const Experiment *experiment = results->experiment;
    json_t *command = json_array(), *variants = json_array();
    for (char *const *word = experiment->command; *word; word++)
        json_array_append_new(command, text_or_null(*word));
    for (int index = 0; index < experiment->variant_count; index++)
        json_array_append_new(variants, variant_describe(results, index));
    json_t *document =
        json_pack("{s:i, s:o, s:o, s:f, s:b, s:o, s:O, s:o}", "format", 1, "command", command,
                  "metric", text_or_null(experiment->metric_text), "confidence",
                  CONFIDENCE_PERCENT / 100.0, "interrupted", job_interruption() != 0, "max_speedup",
                  number_or_null(results->ceiling), "notes", results->notes, "variants", variants);
    json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    fputc('\n', out);
    json_decref(document);
}
