#include "shim/report/findings.h"

#include "base/lock.h"
#include "shim/job/job.h"
#include "shim/report/output.h"
#include "shim/report/records.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static Lock lock;
static Finding *findings; /* in the order of their keys */
static int finding_count;

static int compare_keys(const FindingKey *a, const FindingKey *b) {
    int differences[] = {a->collective - b->collective, b->ranks - a->ranks, b->nodes - a->nodes,
                         a->size_class - b->size_class, b->is_inexact - a->is_inexact};
    for (int i = 0; i < LENGTH(differences); i++)
        if (differences[i])
            return differences[i];
    return 0;
}

static int compare_findings(const void *a, const void *b) {
    return compare_keys(&((const Finding *)a)->key, &((const Finding *)b)->key);
}

static void replace(void *record, const void *equal) {
    Finding *finding = record;
    const Finding *newer = equal;
    if (race_is_over(&newer->race) || !race_is_over(&finding->race))
        *finding = *newer;
}

static void merge(const Finding *finding) {
    int place = 0;
    lock_take(&lock);
    while (place < finding_count && compare_keys(&findings[place].key, &finding->key) < 0)
        place++;
    bool is_new = place == finding_count || compare_keys(&findings[place].key, &finding->key);
    if (is_new) {
        findings = array_grow(findings, finding_count, sizeof *findings);
        memmove(findings + place + 1, findings + place,
                (finding_count++ - place) * sizeof *findings);
        findings[place] = *finding;
    }
    replace(&findings[place], finding);
    lock_give(&lock);
}

static bool are_wanted(void) {
    return job.options.report || *job.options.learn_path;
}

void findings_note(const Finding *finding) {
    if (are_wanted())
        merge(finding);
}

static void *copy_list(int *count) {
    lock_take(&lock);
    Finding *list = allocate(finding_count, sizeof *list);
    for (*count = 0; *count < finding_count; ++*count)
        list[*count] = findings[*count];
    lock_give(&lock);
    return list;
}

static void print_candidate(const Finding *finding, int candidate, FILE *out) {
    const Choice *choice = &finding->candidates.list[candidate];
    strategy_print(choice->strategy, &choice->parameters, out);
}

static Comparison gain_over_native(const Finding *finding) {
    int native = finding->candidates.native;
    if (native < 0)
        return (Comparison){NAN, NAN, NAN, VERDICT_NO_DIFFERENCE};
    return race_compare(&finding->race, finding->race.holder, native);
}

/* A candidate with other bits that beat the winner, or -1. */
static int faster_with_other_bits(const Race *race) {
    int fastest = race_fastest(race, ~race->eligible);
    return fastest >= 0 && race_compare(race, fastest, race->holder).speedup > 1.05 ? fastest : -1;
}

static void print_number(const char *name, double value, FILE *out) {
    fprintf(out, isfinite(value) ? ", \"%s\": %.4g" : ", \"%s\": null", name, value);
}

static void print_candidates(const Finding *finding, FILE *out) {
    const Race *race = &finding->race;
    for (int i = 0, printed = 0; i < finding->candidates.count; i++) {
        if (!race->samples[i])
            continue;
        fputs(printed++ ? ",\n    {\"strategy\": \"" : "\n    {\"strategy\": \"", out);
        print_candidate(finding, i, out);
        fprintf(out, "\", \"eligible\": %s, \"samples\": %d",
                race->eligible & ONLY(i) ? "true" : "false", race->samples[i]);
        print_number("seconds", race_seconds(race, i), out);
        fputc('}', out);
    }
}

static uint64_t max_bytes(const FindingKey *key) {
    bool is_sized = !collective_has(key->collective, LOCAL_SIZES | NO_DATA);
    return is_sized ? UINT64_C(8) << key->size_class : 0;
}

static void print_race(const Finding *finding, FILE *out) {
    const FindingKey *key = &finding->key;
    const Race *race = &finding->race;
    fprintf(out,
            "\n  {\"collective\": \"%s\", \"comm_size\": %d, \"nodes\": %d, \"max_bytes\": %" PRIu64
            ", \"exact\": %s, \"settled\": %s, \"winner\": \"",
            collective_name(key->collective), key->ranks, key->nodes, max_bytes(key),
            key->is_inexact ? "false" : "true", race_is_over(race) ? "true" : "false");
    print_candidate(finding, race->holder, out);
    fputc('"', out);
    Comparison gain = gain_over_native(finding);
    print_number("speedup", gain.speedup, out);
    print_number("low", gain.low, out);
    print_number("high", gain.high, out);
    int other = faster_with_other_bits(race);
    if (other >= 0) {
        fputs(", \"other_bits\": \"", out);
        print_candidate(finding, other, out);
        fputc('"', out);
        print_number("other_bits_speedup", race_compare(race, other, race->holder).speedup, out);
    }
    fputs(", \"candidates\": [", out);
    print_candidates(finding, out);
    fputs("]}", out);
}

void findings_print_json(FILE *out) {
    int count;
    Finding *list = copy_list(&count);
    for (int i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        print_race(&list[i], out);
    }
    free(list);
}

static Rule rule_of(const Finding *finding) {
    const FindingKey *key = &finding->key;
    const Choice *winner = &finding->candidates.list[finding->race.holder];
    Rule rule = {ONLY(key->collective), winner->strategy, .parameters = winner->parameters};
    for (int quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        rule.when[quantity].high = UINT64_MAX;
    if (!collective_has(key->collective, LOCAL_SIZES | NO_DATA))
        rule.when[QUANTITY_BYTES] = size_class_bytes(key->size_class);
    rule.when[QUANTITY_RANKS] = (Interval){key->ranks, key->ranks};
    rule.when[QUANTITY_NODES] = (Interval){key->nodes, key->nodes};
    if (winner->any_algorithm)
        rule.parameters.algorithm = SHM_BEST;
    return rule;
}

static void print_verdict(const Finding *finding, FILE *out) {
    const Race *race = &finding->race;
    Comparison gain = gain_over_native(finding);
    if (race->holder == finding->candidates.native)
        fputs("the library is the fastest", out);
    else if (isfinite(gain.speedup))
        fprintf(out, "%.2fx the library", gain.speedup);
    else
        fputs("the library was not timed", out);
    if (race->holder != finding->candidates.native && isfinite(gain.low))
        fprintf(out, " (%.2f to %.2f)", gain.low, gain.high);
    fputs(race_is_over(race) ? "" : "; not settled", out);
    int other = faster_with_other_bits(race);
    if (other >= 0) {
        fputs("; with COLLSHIM_ADAPT=all, ", out);
        print_candidate(finding, other, out);
        fprintf(out, " would gain %.2fx", race_compare(race, other, race->holder).speedup);
    }
    fputc('\n', out);
}

ReportRace *findings_list_races(int *count) {
    Finding *list = copy_list(count);
    ReportRace *races = allocate(*count, sizeof *races);
    for (int i = 0; i < *count; i++) {
        const FindingKey *key = &list[i].key;
        const Race *race = &list[i].race;
        int other = faster_with_other_bits(race);
        races[i] = (ReportRace){collective_name(key->collective), key->ranks,
                                (long long)max_bytes(key), gain_over_native(&list[i]).speedup,
                                other < 0 ? NAN : race_compare(race, other, race->holder).speedup};
    }
    free(list);
    return races;
}

/* Rules do not tell types apart. Where both have a winner, that of the floating-point reductions
 * comes first, since it serves the integers too. */
static void print_rules(const void *unused, FILE *out) {
    (void)unused;
    fprintf(out, "# Measured by collshim in a run of %d ranks. Use it with COLLSHIM_RULES.\n",
            job.ranks);
    for (const Finding *finding = findings; finding < findings + finding_count; finding++) {
        FindingKey twin = finding->key;
        twin.is_inexact = true;
        bool has_twin = finding > findings && !compare_keys(&finding[-1].key, &twin);
        if (!race_is_over(&finding->race) || has_twin)
            continue;
        Rule rule = rule_of(finding);
        fputs("\n# ", out);
        print_verdict(finding, out);
        rule_print(&rule, out);
    }
}

void findings_finish(void) {
    if (job.races && are_wanted()) {
        Records all = {.size = sizeof(Finding), .compare = compare_findings, .combine = replace};
        all.list = copy_list(&all.count);
        records_gather(&all);
        for (int i = 0; i < all.count; i++)
            merge((Finding *)all.list + i);
        free(all.list);
    }
    if (job.rank == 0 && *job.options.learn_path)
        output_save(job.options.learn_path, print_rules, NULL);
}
