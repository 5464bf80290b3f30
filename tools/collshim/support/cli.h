/* The command line: options, help, messages and exit codes, the same for every command. */
#pragma once

#include "policies/collective.h"

#include <stdlib.h>

enum {
    STATUS_FAILED = 1,      /* a job that we started went wrong */
    STATUS_BAD_INPUT = 2,   /* refused */
    STATUS_NOT_FOUND = 127, /* the launcher is missing, as in a shell */
    STATUS_SIGNAL = 128     /* plus the signal's number */
};

typedef struct {
    const char *name;
    const char *value_name; /* NULL for a flag, whose value becomes "1" */
    const char *help;
    const char **value;   /* untouched unless the option is given */
    char letter;          /* the short form, or 0 */
    const char *variable; /* in place of `value`: the environment variable to set */
} Option;

typedef struct Command Command;
struct Command {
    const char *name, *usage, *summary;
    const char *details; /* ends the help: examples and exit codes */
    int (*main)(const Command *command, char **arguments);
};

/* Both lists end with NULL and point into the arguments. */
typedef struct {
    char **words; /* what is neither an option nor after "--" */
    int word_count;
    char **job; /* what follows "--" */
} Arguments;

/* `options` ends with an empty entry. Answers --help and refuses bad options, by exiting. */
Arguments cli_parse(const Command *command, const Option *options, char **arguments);

/* Refuses more than `limit` words. */
void cli_limit_words(const Command *command, const Arguments *arguments, int limit);

/* An option's value, or `absent` when `text` is NULL. Anything else is refused. */
int cli_integer(const char *option, const char *text, int low, int high, int absent);
Collective cli_collective(const char *option, const char *text, Form *form);
double cli_seconds(const char *option, const char *text, double absent); /* 90, 90s, 1.5m, 2h */

/* One line on standard error, after "collshim: ". */
__attribute__((format(printf, 1, 2))) void cli_say(const char *format, ...);
#define cli_exit(status, ...) (cli_say(__VA_ARGS__), exit(status))
#define cli_refuse(...) cli_exit(STATUS_BAD_INPUT, __VA_ARGS__)
