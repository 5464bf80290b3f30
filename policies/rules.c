#include "policies/rules.h"

#include "base/memory.h"
#include "policies/registry.h"

#include <stdlib.h>
#include <string.h>

static const char *const QUANTITIES[QUANTITY_COUNT] = {"bytes", "total", "ranks",
                                                       "nodes", "ppn",   "axes"};
static const char GAPS[] = " \t,", RELATIONS[] = "<>=!";

/* A name, or "name relation value", with or without blanks between them. */
typedef struct {
    char name[80], relation[4], value[80];
} Term;

static void take(const char **cursor, size_t length, char *out, size_t capacity) {
    size_t used = strlen(out);
    snprintf(out + used, capacity - used, "%.*s", (int)LESSER(length, capacity), *cursor);
    *cursor += length;
    *cursor += strspn(*cursor, " \t");
}

static bool term_next(const char **cursor, Term *term) {
    *term = (Term){0};
    *cursor += strspn(*cursor, GAPS);
    if (!**cursor)
        return false;
    take(cursor, strcspn(*cursor, " \t,<>=!"), term->name, sizeof term->name);
    take(cursor, strspn(*cursor, RELATIONS), term->relation, sizeof term->relation);
    if (!*term->relation)
        return true;
    take(cursor, strcspn(*cursor, GAPS), term->value, sizeof term->value);
    /* The unit of "64 KiB" is a word of its own. */
    Term joined = *term;
    const char *after = *cursor;
    uint64_t size;
    take(&after, strcspn(after, GAPS), joined.value, sizeof joined.value);
    if (!strspn(*cursor, "0123456789.") && text_to_size(joined.value, &size))
        *term = joined, *cursor = after;
    return true;
}

static bool parse_collectives(const char **cursor, unsigned collectives[FORM_COUNT],
                              Problem *problem) {
    Term term;
    do {
        Collective collective;
        Form form;
        term_next(cursor, &term);
        if (strcmp(term.name, "*") == 0 && !*term.relation) {
            collectives[FORM_BLOCKING] = ALL_COLLECTIVES;
        } else if (collective_find(term.name, &collective, &form) && !*term.relation) {
            collectives[form] |= ONLY(collective);
        } else {
            problem_set(problem, "unknown collective '%s%s%s'; valid: *", term.name, term.relation,
                        term.value);
            for (collective = 0; collective < COLLECTIVE_COUNT; collective++)
                problem_append(problem, ", %s", collective_name(collective));
            return problem_append(problem, "; each also in the forms ibcast and bcast_init");
        }
    } while (**cursor == ',');
    return true;
}

static bool parse_condition(const Term *term, Rule *rule, Problem *problem) {
    int quantity = 0;
    while (quantity < QUANTITY_COUNT && !text_same_name(term->name, QUANTITIES[quantity]))
        quantity++;
    if (quantity == QUANTITY_COUNT)
        return problem_set(problem,
                           "unknown condition '%s'; valid before the strategy: bytes, total, "
                           "ranks, nodes, ppn, axes",
                           term->name);
    static const char *const relations[] = {"<", "<=", "=", "==", ">=", ">"};
    int which = 0;
    while (which < LENGTH(relations) && strcmp(term->relation, relations[which]) != 0)
        which++;
    if (which == LENGTH(relations))
        return problem_set(problem, "unknown comparison '%s'; valid: <, <=, =, >=, >",
                           term->relation);
    uint64_t value;
    if (!text_to_size(term->value, &value))
        return problem_set(problem, "bad number '%s' for %s; valid: such as 512, 8K, 16M or 1G",
                           term->value, QUANTITIES[quantity]);

    Interval *when = &rule->when[quantity];
    bool strict = !strchr(term->relation, '=');
    if (*term->relation != '<')
        when->low = GREATER(when->low, value + strict);
    if (*term->relation != '>')
        when->high = LESSER(when->high, value - strict);
    if (when->low > when->high || (strict && *term->relation == '<' && value == 0))
        return problem_set(problem, "with '%s%s%s' the rule can never match", term->name,
                           term->relation, term->value);
    return true;
}

static bool parse_strategy(const char *name, Rule *rule, Problem *problem) {
    const Strategy *strategy = strategy_find(name);
    bool any = rule->collectives == ALL_COLLECTIVES;
    unsigned lacking = strategy ? rule->collectives & ~strategy_collectives(strategy) : 0;
    if (strategy && (any || !lacking)) {
        rule->strategy = (int)(strategy - STRATEGIES);
        return true;
    }
    if (strategy)
        problem_set(problem, "strategy '%s' does not serve %s; valid:", name,
                    collective_name(__builtin_ctz(lacking)));
    else if (*name)
        problem_set(problem, "unknown strategy '%s'; valid:", name);
    else
        problem_set(problem, "the rule has no strategy; valid:");
    for (int i = 0; i < STRATEGY_COUNT; i++)
        if (any || !(rule->collectives & ~strategy_collectives(&STRATEGIES[i])))
            problem_append(problem, "%s %s", i ? "," : "", STRATEGIES[i].name);
    return false;
}

static bool parse_algorithm(const char *value, int *algorithm) {
    for (*algorithm = 0; *algorithm < SHM_ALGORITHM_COUNT; ++*algorithm)
        if (text_same_name(value, SHM_ALGORITHMS[*algorithm].name))
            return true;
    return false;
}

static bool parse_chunk(const char *value, int *chunk) {
    uint64_t bytes;
    if (!text_to_size(value, &bytes) || bytes < 64 || bytes > 32 << 10)
        return false;
    *chunk = (int)bytes;
    return true;
}

static bool parse_parameter_value(Parameter parameter, const char *value, Parameters *parameters) {
    switch (parameter) {
    case PARAMETER_DEGREE:
        return text_to_int(value, 1, 1000000, &parameters->degree);
    case PARAMETER_LANES:
        return text_to_int(value, 1, PLAN_MAX_LANES, &parameters->lanes);
    case PARAMETER_ALGORITHM:
        return parse_algorithm(value, &parameters->algorithm);
    case PARAMETER_CHUNK:
        return parse_chunk(value, &parameters->chunk);
    case PARAMETER_RADIX:
        return text_to_ints(value, 2, 1024, parameters->radix, RADIX_MAX_ROUNDS) > 0;
    default:
        return text_to_size(value, &parameters->segment) && parameters->segment >= 1 &&
               parameters->segment <= 1 << 30;
    }
}

static bool parse_parameter(const Term *term, Rule *rule, unsigned *seen, Problem *problem) {
    const Strategy *strategy = &STRATEGIES[rule->strategy];
    for (Parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++) {
        const ParameterInfo *info = &PARAMETERS[parameter];
        if (!strategy_takes(strategy, parameter) || !text_same_name(term->name, info->name))
            continue;
        if (*seen & ONLY(parameter))
            return problem_set(problem, "'%s' is given twice", term->name);
        *seen |= ONLY(parameter);
        return (strcmp(term->relation, "=") == 0 &&
                parse_parameter_value(parameter, term->value, &rule->parameters)) ||
               problem_set(problem, "bad value '%s' in '%s%s%s'; valid for %s: %s", term->value,
                           term->name, term->relation, term->value, info->name, info->valid);
    }
    problem_set(problem, "'%s' is not a parameter of %s; valid:%s", term->name, strategy->name,
                rule->strategy > STRATEGY_NATIVE ? "" : " none");
    for (Parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        if (strategy_takes(strategy, parameter))
            problem_append(problem, " %s=", PARAMETERS[parameter].name);
    return problem_append(problem, " (conditions go before the strategy)");
}

static bool is_open(Interval interval) {
    return interval.low == 0 && interval.high == UINT64_MAX;
}

/* A rule for `*` applies where it can. One that names a collective must be able to apply. */
static bool narrow_collectives(Rule *rule, Problem *problem) {
    bool sized = !is_open(rule->when[QUANTITY_BYTES]) || !is_open(rule->when[QUANTITY_TOTAL]);
    unsigned sizeless = sized ? rule->collectives & SIZELESS : 0;
    if (sizeless && rule->collectives != ALL_COLLECTIVES)
        return problem_set(problem,
                           "'bytes' and 'total' cannot choose for %s, whose ranks know only their "
                           "own sizes; valid: ranks, nodes, ppn, axes",
                           collective_name(__builtin_ctz(sizeless)));
    const ShmAlgorithmInfo *algorithm = &SHM_ALGORITHMS[rule->parameters.algorithm];
    unsigned unserved = rule->collectives & ~algorithm->collectives;
    if (unserved && rule->collectives != ALL_COLLECTIVES)
        return problem_set(problem,
                           "algorithm '%s' does not serve %s; 'collshim list' shows which do",
                           algorithm->name, collective_name(__builtin_ctz(unserved)));
    rule->collectives &= strategy_collectives(&STRATEGIES[rule->strategy]) & ~sizeless & ~unserved;
    return true;
}

static bool parse_rule(Rules *rules, const char *text, unsigned collectives, Form form,
                       Problem *problem) {
    if (rules->count == RULES_MAX)
        return problem_set(problem, "over the limit of %d rules", RULES_MAX);
    Rule rule = {.collectives = collectives, .form = form};
    for (int quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        rule.when[quantity].high = UINT64_MAX;
    Term term;
    while (term_next(&text, &term) && *term.relation)
        if (!parse_condition(&term, &rule, problem))
            return false;
    if (!parse_strategy(term.name, &rule, problem))
        return false;
    for (unsigned seen = 0; term_next(&text, &term);)
        if (!parse_parameter(&term, &rule, &seen, problem))
            return false;
    if (!narrow_collectives(&rule, problem))
        return false;
    rules->list = array_grow(rules->list, rules->count, sizeof rule);
    rules->list[rules->count++] = rule;
    return true;
}

/* With no `collectives`, the text starts with them, and makes a rule for each form that it names.
 */
static bool parse_line(Rules *rules, const char *text, unsigned collectives, Problem *problem) {
    unsigned named[FORM_COUNT] = {collectives};
    bool good = collectives || parse_collectives(&text, named, problem);
    for (Form form = 0; good && form < FORM_COUNT; form++)
        good = !named[form] || parse_rule(rules, text, named[form], form, problem);
    return good;
}

static bool parse_text(Rules *rules, const char *text, unsigned collectives, int *line_number,
                       Problem *problem) {
    Lines lines = lines_open(text);
    bool good = true;
    for (char *line; good && (line = lines_next(&lines));) {
        while (good && line) {
            const char *rule = text_trim(strsep(&line, ";"));
            good = !*rule || parse_line(rules, rule, collectives, problem);
        }
    }
    *line_number = lines.number;
    lines_close(&lines);
    return good;
}

bool rules_parse_file(Rules *rules, const char *text, const char *name, Problem *problem) {
    int line;
    return parse_text(rules, text, 0, &line, problem) ||
           problem_locate(problem, "%s:%d", name, line);
}

bool rules_parse_value(Rules *rules, const char *text, unsigned collectives, Problem *problem) {
    int line;
    return parse_text(rules, text, collectives, &line, problem);
}

Rules rules_built_in(const char *text) {
    Rules rules = {0};
    Problem problem;
    if (!rules_parse_file(&rules, text, "the built-in rules", &problem)) {
        fprintf(stderr, "collshim: %s\n", problem.text);
        abort();
    }
    return rules;
}

void rules_free(Rules *rules) {
    free(rules->list);
    *rules = (Rules){0};
}

static void print_condition(const char *name, Interval when, FILE *out) {
    char text[SIZE_TEXT_BYTES];
    if (when.low == when.high) {
        fprintf(out, " %s=%s", name, text_from_size(when.low, text));
        return;
    }
    /* "bytes>8K" reads better than "bytes>=8193". */
    bool above = when.low > 1024 && when.low % 1024 == 1, below = when.high % 1024 == 1023;
    if (when.low > 0)
        fprintf(out, " %s>%s%s", name, above ? "" : "=", text_from_size(when.low - above, text));
    if (when.high < UINT64_MAX)
        fprintf(out, " %s<%s%s", name, below ? "" : "=", text_from_size(when.high + below, text));
}

void strategy_print(int strategy, const Parameters *parameters, FILE *out) {
    fputs(STRATEGIES[strategy].name, out);
    char text[SIZE_TEXT_BYTES];
    if (parameters->algorithm)
        fprintf(out, " algorithm=%s", SHM_ALGORITHMS[parameters->algorithm].name);
    if (parameters->chunk)
        fprintf(out, " chunk=%s", text_from_size(parameters->chunk, text));
    if (parameters->degree)
        fprintf(out, " degree=%d", parameters->degree);
    for (int round = 0; round < RADIX_MAX_ROUNDS && parameters->radix[round]; round++)
        fprintf(out, "%s%d", round ? "x" : " radix=", parameters->radix[round]);
    if (parameters->lanes)
        fprintf(out, " lanes=%d", parameters->lanes);
    if (parameters->segment)
        fprintf(out, " segment=%s", text_from_size(parameters->segment, text));
}

void rule_print(const Rule *rule, FILE *out) {
    const Strategy *strategy = &STRATEGIES[rule->strategy];
    bool any = rule->collectives == strategy_collectives(strategy) && !rule->form &&
               __builtin_popcount(rule->collectives) > 2;
    fputs(any ? "*" : "", out);
    for (Collective collective = 0; !any && collective < COLLECTIVE_COUNT; collective++)
        if (collective_in(collective, rule->collectives))
            fprintf(out, "%s%s", rule->collectives & (ONLY(collective) - 1) ? "," : "",
                    collective_name_in(collective, rule->form));
    for (int quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        print_condition(QUANTITIES[quantity], rule->when[quantity], out);
    fputc(' ', out);
    strategy_print(rule->strategy, &rule->parameters, out);
    fputc('\n', out);
}
