/* collshim: runs, compares, tunes and explains. This file only picks the command. */
#include "tools/collshim/commands.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const Command *const COMMANDS[] = {
    &RUN_COMMAND, &REPORT_COMMAND, &AB_COMMAND, &TUNE_COMMAND, &PLAN_COMMAND, &LIST_COMMAND, NULL};

static void help_print(FILE *out) {
    fputs("Usage: collshim COMMAND [ARGUMENT...]\n\n"
          "Faster collectives for unmodified MPI programs, and the means to prove it.\n\n",
          out);
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(out, "  %-8s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  collshim run --profile --report app.json -- mpirun -np 4 ./app\n"
          "  collshim report app.json\n"
          "  collshim ab --html ab.html -- mpirun -np 4 ./app\n"
          "  collshim tune -o site.rules -- mpirun -np 64\n"
          "\n'collshim COMMAND --help' describes a command; 'collshim --version' gives the "
          "version.\n",
          out);
}

static int command_run(char **words) {
    for (const Command *const *command = COMMANDS; *command; command++)
        if (!strcmp(words[0], (*command)->name))
            return (*command)->main(*command, words);
    if (!strcmp(words[0], "--version"))
        puts("collshim " COLLSHIM_VERSION);
    else if (!strcmp(words[0], "help") && words[1])
        return command_run((char *[]){words[1], "--help", NULL});
    else if (!strcmp(words[0], "--help") || !strcmp(words[0], "-h") || !strcmp(words[0], "help"))
        help_print(stdout);
    else
        cli_refuse(
            "unknown command '%s'; valid: run, report, ab, tune, plan, list, --help, --version",
            words[0]);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        help_print(stderr);
        return STATUS_BAD_INPUT;
    }
    int status = command_run(argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_exit(STATUS_FAILED, "cannot write to standard output: %s", strerror(errno));
    return status;
}
