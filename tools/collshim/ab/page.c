/* The results as one HTML page. */
#include "base/memory.h"
#include "tools/collshim/ab/results.h"
#include "tools/collshim/page/html.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { TINTS = 8, BUCKETS_SHOWN = 8, ROUND_LABELS = 20 };

/* Two or three noisy pairs give intervals so wide that they would squeeze the rest to a point. */
static const double WIDEST_INTERVAL = 4;

static int tint_of(int variant) {
    return variant ? 1 + (variant - 1) % (TINTS - 1) : 0;
}

static void head_print(FILE *out, const Results *results) {
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%F %R %Z", localtime(&now));
    html_begin(out, results->headline);
    html_print(out, "<header><p>collshim $s &middot; $s", COLLSHIM_VERSION, date);
    if (results->ranks)
        html_print(out, " &middot; $d rank$s on $d node$s", results->ranks,
                   results->ranks == 1 ? "" : "s", results->nodes, results->nodes == 1 ? "" : "s");
    html_print(out, "</p>\n<h1>$s</h1>\n<pre id=command>$s</pre></header>\n", results->headline,
               results->command);
}

static Axis speedup_axis(const Results *results) {
    double low = 1, high = 1;
    for (int index = 0; index < results->experiment->variant_count; index++) {
        const Comparison *comparison = &results->summaries[index].outcome.comparison;
        low = fmin(low, fmax(comparison->low, comparison->speedup / WIDEST_INTERVAL));
        high = fmax(high, fmin(comparison->high, comparison->speedup * WIDEST_INTERVAL));
    }
    return axis_create(low, high, true);
}

static void interval_print(FILE *out, const Axis *axis, const Comparison *comparison) {
    html_print(out, "<td class=plot><svg height=36>");
    for (int tick = 0; tick < axis->tick_count; tick++) {
        double x = axis_percent(axis, axis->ticks[tick]);
        html_print(out, "<line class=$s x1=$f% x2=$f% y2=100% />",
                   fabs(axis->ticks[tick] - 1) < 1e-9 ? "unity" : "grid", x, x);
    }
    if (isfinite(comparison->low))
        html_print(out, "<line class='mark interval' x1=$f% x2=$f% y1=50% y2=50% stroke-width=3 />",
                   axis_percent(axis, comparison->low), axis_percent(axis, comparison->high));
    if (isfinite(comparison->speedup))
        html_print(out, "<circle class=mark cx=$f% cy=50% r=5 />",
                   axis_percent(axis, comparison->speedup));
    html_print(out, "</svg>");
}

static void summary_print(FILE *out, const Results *results, const Axis *axis, int index) {
    const Summary *summary = &results->summaries[index];
    const char *verdict = verdict_name(summary->outcome.comparison.verdict);
    html_print(out,
               "<tbody><tr class=v$d><td><div class=name>$s</div><td class='left verdict $s'>$s"
               "<td><b>$s</b><td class='left faint'>$s",
               tint_of(index), results->experiment->variants[index].name, verdict, verdict,
               format_ratio(summary->outcome.comparison.speedup).text,
               summary_interval(summary).text);
    interval_print(out, axis, &summary->outcome.comparison);
    if (results->experiment->metric)
        html_print(out, "<td>$s", format_number(summary->figure).text);
    html_print(out, "<td>$s<td>$s<td>$s<td>$s\n", format_seconds(summary->seconds).text,
               format_seconds(summary->collectives.busy_seconds).text,
               format_seconds(spent_wait_seconds(&summary->collectives)).text,
               format_percent(summary->rerouted_share).text);
}

static void summaries_print(FILE *out, const Results *results) {
    const Experiment *experiment = results->experiment;
    Axis axis = speedup_axis(results);
    html_print(out,
               "<section id=summary><h2>Speed-up</h2>\n<p>Times are medians. A speed-up compares "
               "runs of the same round, and counts only if its whole interval lies to one side "
               "of 1.</p>\n<table><thead><tr><th class=left>Variant<th class=left>Verdict"
               "<th>Speed-up<th class=left>$d% interval<th class=plot><svg height=20>",
               CONFIDENCE_PERCENT);
    for (int tick = 0; tick < axis.tick_count; tick++)
        html_print(out, "<text x=$f% y=14>$s</text>", axis_percent(&axis, axis.ticks[tick]),
                   format_number(axis.ticks[tick]).text);
    html_print(out, "</svg>");
    if (experiment->metric)
        html_print(out, "<th>Metric");
    html_print(out, "<th>Wall time<th>In collectives<th>Waiting<th>Rerouted\n");
    for (int index = 0; index < experiment->variant_count; index++)
        summary_print(out, results, &axis, index);
    html_print(out, "</table>\n<ul>");
    for (size_t index = 0; index < json_array_size(results->notes); index++)
        html_print(out, "<li>$s\n", json_string_value(json_array_get(results->notes, index)));
    html_print(out, "</ul></section>\n");
}

static void legend_print(FILE *out, const Experiment *experiment) {
    html_print(out, "<p class=legend>");
    for (int index = 0; index < experiment->variant_count; index++)
        html_print(out, "<span class='name v$d'>$s</span> ", tint_of(index),
                   experiment->variants[index].name);
    html_print(out, "</p>\n");
}

static Label figure_label(const Experiment *experiment, double figure) {
    return experiment->metric ? format_number(figure) : format_seconds(figure);
}

static void series_print(FILE *out, const Experiment *experiment, int index, const Axis *axis,
                         int rounds) {
    const Variant *variant = &experiment->variants[index];
    html_print(out, "<g class='mark v$d'>\n", tint_of(index));
    for (int run = 0; run < variant->run_count; run++) {
        double x = 100 * (run + 0.5) / rounds, y = 100 - axis_percent(axis, variant->figures[run]);
        if (run)
            html_print(out, "<line x1=$f% y1=$f% x2=$f% y2=$f% opacity=.4 />", x - 100.0 / rounds,
                       100 - axis_percent(axis, variant->figures[run - 1]), x, y);
        html_print(out, "<circle class=run cx=$f% cy=$f% r=3.5><title>$s: $s</title></circle>\n", x,
                   y, variant->name, figure_label(experiment, variant->figures[run]).text);
    }
    html_print(out, "</g>\n");
}

static void runs_print(FILE *out, const Experiment *experiment) {
    double low = INFINITY, high = 0;
    int rounds = 0;
    for (int index = 0; index < experiment->variant_count; index++) {
        const Variant *variant = &experiment->variants[index];
        rounds = GREATER(rounds, variant->run_count);
        for (int run = 0; run < variant->run_count; run++)
            low = fmin(low, variant->figures[run]), high = fmax(high, variant->figures[run]);
    }
    if (!rounds)
        return;
    Axis axis = axis_create(low, high, high > 4 * low);
    html_print(out, "<section id=runs><h2>Every run</h2>\n<p>$s$s; $s is better.</p>\n",
               experiment->metric ? "The number matched by " : "Wall time",
               experiment->metric ? experiment->metric_text : "",
               experiment->higher_is_better ? "higher" : "lower");
    legend_print(out, experiment);
    html_print(out, "<div class=runs><svg height=190>\n");
    for (int tick = 0; tick < axis.tick_count; tick++) {
        double y = 100 - axis_percent(&axis, axis.ticks[tick]);
        html_print(out,
                   "<line class=grid x2=100% y1=$f% y2=$f% /><text class=end x=-8 y=$f%>$s"
                   "</text>\n",
                   y, y, y, figure_label(experiment, axis.ticks[tick]).text);
    }
    for (int round = 0; round < rounds; round += 1 + (rounds - 1) / ROUND_LABELS)
        html_print(out, "<text x=$f% y=100% dy=18>$d</text>", 100 * (round + 0.5) / rounds,
                   round + 1);
    html_print(out, "<text x=50% y=100% dy=36>round</text>\n");
    for (int index = 0; index < experiment->variant_count; index++)
        series_print(out, experiment, index, &axis, rounds);
    html_print(out, "</svg></div></section>\n");
}

static void bucket_print(FILE *out, const Results *results, const Bucket *bucket) {
    double longest = fmax(results->breakdown.buckets[0].most_seconds, 1e-9);
    html_print(out, "<tbody>");
    for (int index = 0; index < results->experiment->variant_count; index++) {
        const Cost *cost = &bucket->costs[index];
        if (index && isnan(cost->spent.busy_seconds))
            continue;
        html_print(out, "<tr class=v$d><td class=left><b>$s</b><td class=left>$s<td class=faint>$s",
                   tint_of(index), index ? "" : bucket->collective,
                   index ? "" : bucket_sizes(bucket).text,
                   index ? "" : format_count(cost->calls).text);
        html_print(out,
                   "<td><div class=bar style='width:$f%' title='$s'></div><td>$s<td>$s"
                   "<td class='left faint'>$s\n",
                   100 * fmax(0, cost->spent.busy_seconds) / longest,
                   results->experiment->variants[index].name,
                   format_seconds(cost->spent.busy_seconds).text,
                   index ? format_seconds(bucket_saving(bucket, index)).text : "", cost->strategy);
    }
}

static void buckets_print(FILE *out, const Results *results, int first, int end) {
    html_print(out, "<table class=costs><thead><tr><th class=left>Collective<th class=left>Bytes"
                    "<th>Calls<th><th>Time<th>Saved<th class=left>Ran as\n");
    for (int index = first; index < end && index < results->breakdown.count; index++)
        bucket_print(out, results, &results->breakdown.buckets[index]);
    html_print(out, "</table>\n");
}

static void breakdown_print(FILE *out, const Results *results) {
    int count = results->breakdown.count;
    if (!count)
        return;
    html_print(out, "<section id=collectives><h2>Time by collective and size</h2>\n<p>The mean of "
                    "the ranks, in separate profiled runs. Measured waiting is left out.</p>\n");
    legend_print(out, results->experiment);
    buckets_print(out, results, 0, BUCKETS_SHOWN);
    if (count > BUCKETS_SHOWN) {
        html_print(out, "<details><summary>$d more</summary>\n", count - BUCKETS_SHOWN);
        buckets_print(out, results, BUCKETS_SHOWN, count);
        html_print(out, "</details>");
    }
    html_print(out, "</section>\n");
}

static void failure_print(FILE *out, const Variant *variant) {
    /* A parser drops the newline after <pre>, and so keeps one that starts the output. */
    html_print(out,
               "<section class=failure><h2>$s failed: $s</h2>\n<p>The end of its output, all of "
               "which is in $s</p>\n<pre>\n$s</pre></section>\n",
               variant->name, variant->failure, variant->output_path, variant->output_tail);
}

void results_print_page(FILE *out, const void *data) {
    const Results *results = data;
    const Experiment *experiment = results->experiment;
    head_print(out, results);
    summaries_print(out, results);
    for (int index = 0; index < experiment->variant_count; index++)
        if (experiment->variants[index].failure)
            failure_print(out, &experiment->variants[index]);
    runs_print(out, experiment);
    breakdown_print(out, results);
    html_print(out, "</html>\n");
}
