/* collshim list: the registry, in words. */
#include "policies/registry.h"
#include "tools/collshim/commands.h"
#include "tools/collshim/support/preflight.h"
#include "tools/collshim/support/table.h"

#include <string.h>

enum { LINE_BYTES = 256 };

static void word_append(char line[LINE_BYTES], const char *word) {
    size_t used = strlen(line);
    snprintf(line + used, LINE_BYTES - used, "%s%s", used ? " " : "", word);
}

static void strategies_print(void) {
    Table table = {.alignment = "lll"};
    for (const Strategy *strategy = STRATEGIES; strategy < STRATEGIES + STRATEGY_COUNT;
         strategy++) {
        char collectives[LINE_BYTES] = "", parameters[LINE_BYTES] = "";
        unsigned served = strategy_collectives(strategy);
        for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
            if (collective_in(collective, served))
                word_append(collectives, collective_name(collective));
        for (Parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
            if (strategy_takes(strategy, parameter))
                word_append(parameters, PARAMETERS[parameter].name);
        table_add_row(&table, strategy->name, parameters, strategy->summary);
        table_add_row(&table, "", "", served == ALL_COLLECTIVES ? "every collective" : collectives);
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

static void variables_print(void) {
    Table table = {.alignment = "lll"};
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        char summary[LINE_BYTES] = "rules for";
        word_append(summary, collective_name(collective));
        table_add_row(&table, collective_variable_name(collective).text, "shm", summary);
    }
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
