#include "tools/collshim/support/cli.h"

#include "base/format.h"
#include "base/text.h"

#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { OPTION_LIMIT = 24, FIRST_LONG_CODE = 256 };

void cli_say(const char *format, ...) {
    char message[8192];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    char *printable = format_printable(message);
    fprintf(stderr, "collshim: %s\n", printable);
    free(printable);
}

static void help_print(const Command *command, const Option *options) {
    printf("Usage: collshim %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage,
           command->summary);
    for (const Option *option = options; option->name; option++) {
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width += printf("--%s %s", option->name, option->value_name ? option->value_name : "");
        printf("%*s%s\n", 28 - width, "", option->help);
    }
    printf("%-28sshow this help\n\n%s", "  -h, --help", command->details);
}

static int option_code(const Option *options, int index) {
    return options[index].letter ? options[index].letter : FIRST_LONG_CODE + index;
}

static void option_take(const Option *option, const char *value) {
    if (option->variable)
        setenv(option->variable, value, 1);
    else
        *option->value = value;
}

/* Returns how many arguments were options; getopt has moved those to the front. */
static int options_read(const Command *command, const Option *options, int count, char **words) {
    struct option table[OPTION_LIMIT] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * OPTION_LIMIT] = ":h", *letters_end = letters + 2;
    for (int index = 0; options[index].name; index++) {
        int has_value = options[index].value_name != NULL;
        table[index + 1] =
            (struct option){options[index].name, has_value, NULL, option_code(options, index)};
        if (options[index].letter)
            letters_end += sprintf(letters_end, "%c%.*s", options[index].letter, has_value, ":");
    }
    for (int code; (code = getopt_long(count, words, letters, table, NULL)) != -1;) {
        if (code == 'h') {
            help_print(command, options);
            exit(EXIT_SUCCESS);
        }
        if (code == ':')
            cli_refuse("%s needs a value", words[optind - 1]);
        char letter[] = {'-', (char)optopt, '\0'};
        if (code == '?')
            cli_refuse("unknown option '%s'%s; see 'collshim %s --help'",
                       optopt && optopt < FIRST_LONG_CODE ? letter : words[optind - 1],
                       strstr(command->usage, "-- ") ? " (the launcher's go after '--')" : "",
                       command->name);
        for (int index = 0; options[index].name; index++)
            if (code == option_code(options, index))
                option_take(&options[index], options[index].value_name ? optarg : "1");
    }
    return optind;
}

Arguments cli_parse(const Command *command, const Option *options, char **arguments) {
    int count = 0;
    while (arguments[count] && strcmp(arguments[count], "--") != 0)
        count++;
    char **job = arguments + count + (arguments[count] != NULL);
    arguments[count] = NULL;
    int first_word = options_read(command, options, count, arguments);
    return (Arguments){arguments + first_word, count - first_word, job};
}

void cli_limit_words(const Command *command, const Arguments *arguments, int limit) {
    if (arguments->word_count > limit)
        cli_refuse("unexpected '%s'; usage: collshim %s %s", arguments->words[limit], command->name,
                   command->usage);
}

int cli_integer(const char *option, const char *text, int low, int high, int absent) {
    if (!text)
        return absent;
    int value;
    if (!text_to_int(text, low, high, &value))
        cli_refuse("%s: '%s' is not a whole number from %d to %d", option, text, low, high);
    return value;
}

Collective cli_collective(const char *option, const char *text, Form *form) {
    Collective collective;
    if (collective_find(text, &collective, form))
        return collective;
    Problem valid = {""};
    for (collective = 0; collective < COLLECTIVE_COUNT; collective++)
        problem_append(&valid, "%s%s", collective ? ", " : "", collective_name(collective));
    cli_refuse("%s: unknown collective '%s'; valid: %s", option, text, valid.text);
}

double cli_seconds(const char *option, const char *text, double absent) {
    if (!text)
        return absent;
    char *unit;
    double seconds = strtod(text, &unit);
    if (!strcmp(unit, "h"))
        seconds *= 3600;
    else if (!strcmp(unit, "m"))
        seconds *= 60;
    else if (*unit && strcmp(unit, "s") != 0)
        seconds = NAN;
    if (!isfinite(seconds) || seconds <= 0)
        cli_refuse("%s: '%s' is not a time such as 90, 90s, 5m or 1h", option, text);
    return seconds;
}
