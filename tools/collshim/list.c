/* collshim list: the registry, in words. */
#include "base/table.h"
#include "policies/registry.h"
#include "tools/collshim/commands.h"
#include "tools/collshim/support/preflight.h"

#include <string.h>

enum { LINE_BYTES = 512 };

static void word_append(char line[LINE_BYTES], const char *word) {
    size_t used = strlen(line);
    snprintf(line + used, LINE_BYTES - used, "%s%s", used ? " " : "", word);
}

typedef struct {
    char text[LINE_BYTES];
} Line;

static Line collectives_name(unsigned collectives) {
    Line line = {""};
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        if (collective_in(collective, collectives))
            word_append(line.text, collective_name(collective));
    return collectives == ALL_COLLECTIVES ? (Line){"every collective"} : line;
}

static void strategies_print(void) {
    Table table = {.alignment = "lll"};
    for (const Strategy *strategy = STRATEGIES; strategy < STRATEGIES + STRATEGY_COUNT;
         strategy++) {
        char parameters[LINE_BYTES] = "";
        for (Parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
            if (strategy_takes(strategy, parameter))
                word_append(parameters, PARAMETERS[parameter].name);
        table_add_row(&table, strategy->name, parameters, strategy->summary);
        table_add_row(&table, "", "", collectives_name(strategy_collectives(strategy)).text);
    }
    puts("Strategies, with their parameters and the collectives that they serve:");
    table_flush(&table, stdout, "  ");
}

static void parameters_print(void) {
    Table table = {.alignment = "ll"};
    for (const ParameterInfo *info = PARAMETERS; info < PARAMETERS + PARAMETER_COUNT; info++) {
        table_add_row(&table, info->name, info->summary);
        table_add_row(&table, "", info->valid);
    }
    puts("\nParameters:");
    table_flush(&table, stdout, "  ");
}

static void rules_text_print(const char *title, const char *text) {
    printf("\n%s\n", title);
    for (const char *line = text; *line; line += strcspn(line, "\n") + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
}

static void algorithms_print(void) {
    Table table = {.alignment = "ll"};
    for (ShmAlgorithm algorithm = SHM_FLAT; algorithm < SHM_ALGORITHM_COUNT; algorithm++) {
        const ShmAlgorithmInfo *info = &SHM_ALGORITHMS[algorithm];
        table_add_row(&table, info->name, info->summary);
        table_add_row(&table, "", collectives_name(info->collectives).text);
    }
    puts("\nAlgorithms of shm, as in 'shm algorithm=tree':");
    table_flush(&table, stdout, "  ");
    rules_text_print("Plain shm chooses among them by these rules:", SHM_RULES);
    rules_text_print("Where ranks take turns on the processors, these come first:", CROWDED_RULES);
}

static void variables_print(void) {
    Table table = {.alignment = "lll"};
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        char summary[LINE_BYTES] = "rules for";
        word_append(summary, collective_name(collective));
        table_add_row(&table, variable_of_call(collective, (char[VARIABLE_NAME_BYTES]){0}), "shm",
                      summary);
    }
    table_add_row(&table, "COLLSHIM_IBCAST", "native",
                  "and so on: rules for a nonblocking form alone");
    table_add_row(&table, "COLLSHIM_BCAST_INIT", "native",
                  "and so on: rules for a persistent form alone");
    for (const Variable *variable = VARIABLES; variable < VARIABLES + VARIABLE_COUNT; variable++)
        table_add_row(&table, variable->name, variable->example, variable->summary);
    puts("\nVariables, with an example of each:");
    table_flush(&table, stdout, "  ");
}

static int list_main(const Command *command, char **words) {
    const char *defaults = NULL;
    const Option options[] = {
        {"defaults", NULL, "print what 'auto' means instead, as a rules file", .value = &defaults},
        {0}};
    Arguments arguments = cli_parse(command, options, words);
    cli_limit_words(command, &arguments, 0);
    if (defaults) {
        fputs(DEFAULT_RULES, stdout);
        return EXIT_SUCCESS;
    }
    strategies_print();
    parameters_print();
    algorithms_print();
    variables_print();
    return EXIT_SUCCESS;
}

const Command LIST_COMMAND = {"list", "[--defaults]",
                              "List the strategies, their parameters and the variables",
                              "Examples:\n"
                              "  collshim list\n"
                              "  collshim list --defaults > mine.rules\n"
                              "\n"
                              "Exit status: 0, or 2 for bad input.\n",
                              list_main};
