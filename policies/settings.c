#include "policies/settings.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char VARIABLE_PREFIX[] = "COLLSHIM_";
enum { DEFAULT_TIMEOUT_SECONDS = 20, DEFAULT_SHM_LIMIT = 1 << 30 };

const Variable VARIABLES[] = {
    {"COLLSHIM_STRATEGY", "ring", "rules for every collective that has the strategy, or off"},
    {"COLLSHIM_RULES", "site.rules", "a rules file"},
    {"COLLSHIM_ADAPT", "0",
     "whether auto races strategies: 1 (default), all (sums may change their bits) or 0"},
    {"COLLSHIM_LEARN", "job.rules", "a rules file to write, with the winners of the races"},
    {"COLLSHIM_TORUS", "8x8x4", "the extents of a torus that the nodes fill in order of name"},
    {"COLLSHIM_WRAP", "1,1,0", "which axes wrap (default: all)"},
    {"COLLSHIM_TOPOLOGY", "hosts.txt", "a file with each host's coordinates or switch path"},
    {"COLLSHIM_NODE_MAP", "block:2", "pretend nodes, to try things on one machine"},
    {"COLLSHIM_REPORT", "1", "what ran: 1 for a table, or a path ending in .json"},
    {"COLLSHIM_SUMMARY", "1", "print the table, even if COLLSHIM_REPORT names a file"},
    {"COLLSHIM_VERBOSE", "1", "print the topology and the rules at start"},
    {"COLLSHIM_VERIFY", "1", "compare each rerouted call with the MPI library's"},
    {"COLLSHIM_REPRODUCIBLE", "1", "reductions give the same bits under all other settings"},
    {"COLLSHIM_HOST_BUFFERS", "1", "promise that no buffer is on a GPU"},
    {"COLLSHIM_SINGLE_COPY", "0",
     "read other ranks' memory directly: 0 never, 1 always (default: if faster)"},
    {"COLLSHIM_SHM_LIMIT", "64M", "the most shared memory for a node (default 1G)"},
    {"COLLSHIM_TIMEOUT", "60", "seconds to wait at start for the other ranks (default 20)"},
    {"COLLSHIM_BENCH", "mpich4", "which of several installed builds of collshim-bench runs"},
    {"COLLSHIM_WITNESS", "started", "a file that rank 0 creates, to show that the shim started"},
};

const int VARIABLE_COUNT = LENGTH(VARIABLES);

static const char *lookup(char *const *environment, const char *name) {
    size_t length = strlen(name);
    for (; *environment; environment++) {
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=') {
            const char *value = *environment + length + 1;
            return value[strspn(value, " \t\r\n")] ? value : NULL;
        }
    }
    return NULL;
}

/* A copy without outer blanks, such as the carriage return from a job script saved on Windows. */
static bool lookup_trimmed(char *const *environment, const char *name, char value[PATH_MAX]) {
    const char *found = lookup(environment, name);
    snprintf(value, PATH_MAX, "%s", found ? found : "");
    const char *trimmed = text_trim(value);
    memmove(value, trimmed, strlen(trimmed) + 1);
    return found != NULL;
}

char *variable_of_call(int call, char name[VARIABLE_NAME_BYTES]) {
    snprintf(name, VARIABLE_NAME_BYTES, "%s%s", VARIABLE_PREFIX,
             collective_name_in(call % COLLECTIVE_COUNT, call / COLLECTIVE_COUNT));
    for (char *letter = name; *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
    return name;
}

char *variable_nearest(const char *name, char nearest[VARIABLE_NAME_BYTES]) {
    int least = INT_MAX;
    for (int i = 0; i < VARIABLE_COUNT + CALL_COUNT; i++) {
        char spelled[VARIABLE_NAME_BYTES];
        int call = i - VARIABLE_COUNT;
        const char *known = call < 0 ? VARIABLES[i].name : variable_of_call(call, spelled);
        int distance = text_distance(name, known);
        if (distance < least) {
            least = distance;
            snprintf(nearest, VARIABLE_NAME_BYTES, "%s", known);
        }
    }
    return nearest;
}

static void warn_of_unknown_names(char *const *environment, FILE *warnings) {
    for (; *environment; environment++) {
        if (strncasecmp(*environment, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) != 0)
            continue;
        char name[128], nearest[VARIABLE_NAME_BYTES];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*environment, "="), *environment);
        if (strcmp(name, variable_nearest(name, nearest)) != 0)
            fprintf(warnings, "collshim: warning: %s is unknown and ignored; did you mean %s?\n",
                    name, nearest);
    }
}

static bool read_flag(char *const *environment, const char *name, bool *flag, Problem *problem) {
    char value[PATH_MAX];
    return !lookup_trimmed(environment, name, value) || text_to_flag(value, flag) ||
           problem_set(problem, "%s: bad value '%.80s'; valid: 1, 0", name, value);
}

static bool read_report(char *const *environment, Options *options, Problem *problem) {
    char value[PATH_MAX];
    if (!read_flag(environment, "COLLSHIM_SUMMARY", &options->summary, problem))
        return false;
    if (!lookup_trimmed(environment, "COLLSHIM_REPORT", value) ||
        text_to_flag(value, &options->report)) {
        options->report = options->summary |= options->report;
        return true;
    }
    const char *extension = strrchr(value, '.');
    if (!extension || !text_same_name(extension, ".json"))
        return problem_set(
            problem, "COLLSHIM_REPORT: bad value '%.200s'; valid: 1, 0, or a path ending in .json",
            value);
    options->report = true;
    snprintf(options->report_path, sizeof options->report_path, "%s", value);
    return true;
}

static bool read_single_copy(char *const *environment, Options *options, Problem *problem) {
    static const char name[] = "COLLSHIM_SINGLE_COPY";
    bool always = false, good = read_flag(environment, name, &always, problem);
    options->single_copy = !lookup(environment, name) ? SINGLE_COPY_IF_FASTER
                           : always                   ? SINGLE_COPY_ALWAYS
                                                      : SINGLE_COPY_NEVER;
    return good;
}

static bool read_adapt(char *const *environment, Options *options, Problem *problem) {
    char value[PATH_MAX];
    bool races = true, is_set = lookup_trimmed(environment, "COLLSHIM_ADAPT", value);
    if (text_same_name(value, "all"))
        options->adapt = ADAPT_ALL;
    else if (!is_set || text_to_flag(value, &races))
        options->adapt = races ? ADAPT_KEEPING_BITS : ADAPT_NEVER;
    else
        return problem_set(problem, "COLLSHIM_ADAPT: bad value '%.80s'; valid: 1, all, 0", value);
    lookup_trimmed(environment, "COLLSHIM_LEARN", options->learn_path);
    return true;
}

static bool read_options(char *const *environment, Options *options, Problem *problem) {
    *options = (Options){.shm_limit = DEFAULT_SHM_LIMIT};
    char limit[PATH_MAX];
    if (lookup_trimmed(environment, "COLLSHIM_SHM_LIMIT", limit) &&
        !text_to_size(limit, &options->shm_limit))
        return problem_set(problem, "COLLSHIM_SHM_LIMIT: bad size '%.80s'; valid: such as 0 or 64M",
                           limit);
    int seconds;
    return read_report(environment, options, problem) &&
           read_adapt(environment, options, problem) &&
           read_flag(environment, "COLLSHIM_VERBOSE", &options->verbose, problem) &&
           read_flag(environment, "COLLSHIM_VERIFY", &options->verify, problem) &&
           read_flag(environment, "COLLSHIM_REPRODUCIBLE", &options->reproducible, problem) &&
           read_single_copy(environment, options, problem) &&
           read_flag(environment, "COLLSHIM_HOST_BUFFERS", &options->host_buffers, problem) &&
           settings_timeout(environment, &seconds, problem);
}

bool settings_timeout(char *const *environment, int *seconds, Problem *problem) {
    const char *value = lookup(environment, "COLLSHIM_TIMEOUT");
    *seconds = DEFAULT_TIMEOUT_SECONDS;
    return !value || text_to_int(value, 1, 86400, seconds) ||
           problem_set(problem, "COLLSHIM_TIMEOUT: bad value '%.80s'; valid: 1 to 86400 seconds",
                       value);
}

static bool read_rules_variable(char *const *environment, const char *name, unsigned collectives,
                                Rules *rules, Problem *problem) {
    const char *value = lookup(environment, name);
    return !value || rules_parse_value(rules, value, collectives, problem) ||
           problem_locate(problem, "%s", name);
}

static bool read_rules(char *const *environment, Rules *rules, Problem *problem) {
    char name[VARIABLE_NAME_BYTES], path[PATH_MAX];
    for (int call = 0; call < CALL_COUNT; call++) {
        int first = rules->count;
        variable_of_call(call, name);
        if (!read_rules_variable(environment, name, ONLY(call % COLLECTIVE_COUNT), rules, problem))
            return false;
        for (int i = first; i < rules->count; i++)
            rules->list[i].form = call / COLLECTIVE_COUNT;
    }
    if (!read_rules_variable(environment, "COLLSHIM_STRATEGY", ALL_COLLECTIVES, rules, problem))
        return false;
    if (!lookup_trimmed(environment, "COLLSHIM_RULES", path))
        return true;
    char *text = text_read_file(path, problem);
    bool good = text && rules_parse_file(rules, text, path, problem);
    free_large(text);
    return good || problem_locate(problem, "COLLSHIM_RULES");
}

bool settings_read(Settings *settings, char *const *environment, FILE *warnings, Problem *problem) {
    *settings = (Settings){.hints = {
                               .torus = lookup(environment, "COLLSHIM_TORUS"),
                               .wrap = lookup(environment, "COLLSHIM_WRAP"),
                               .topology_file = lookup(environment, "COLLSHIM_TOPOLOGY"),
                               .node_map = lookup(environment, "COLLSHIM_NODE_MAP"),
                           }};
    if (text_is_word(lookup(environment, "COLLSHIM_STRATEGY"), "off")) {
        *settings = (Settings){.is_off = true};
        return rules_parse_value(&settings->rules, "native", ALL_COLLECTIVES, problem);
    }
    settings->witness = lookup(environment, "COLLSHIM_WITNESS");
    if (warnings)
        warn_of_unknown_names(environment, warnings);
    return read_options(environment, &settings->options, problem) &&
           read_rules(environment, &settings->rules, problem);
}

void settings_free(Settings *settings) {
    rules_free(&settings->rules);
}
