#include "tools/collshim/support/submitter.h"

#include "base/format.h"

#include <stdlib.h>
#include <string.h>

static const char *const SUBMITTERS[] = {"sbatch", "qsub",     "bsub",     "msub",          "pjsub",
                                         "oarsub", "llsubmit", "ccc_msub", "condor_submit", NULL};
static const char *const FLUX_SUBMITTERS[] = {"batch", "submit", "bulksubmit", NULL};
static const char *const WRAPPERS[] = {"env",  "nice",    "nohup", "setsid", "stdbuf",
                                       "time", "timeout", "sh",    "bash",   "dash",
                                       "ksh",  "zsh",     NULL};
static const char SEPARATORS[] = " \t\n;&|<>()'\"";

static bool is_among(const char *word, const char *const *names) {
    while (word && *names && strcmp(basename(word), *names) != 0)
        names++;
    return word && *names;
}

static bool submits(const char *program, const char *argument) {
    return is_among(program, SUBMITTERS) ||
           (!strcmp(basename(program), "flux") && is_among(argument, FLUX_SUBMITTERS));
}

bool command_is_submitter(char *const *command) {
    if (!is_among(command[0], WRAPPERS))
        return submits(command[0], command[1]);
    char *line = format_command(command);
    bool found = false;
    for (const char *word = strtok(line, SEPARATORS); word && !found;) {
        const char *next = strtok(NULL, SEPARATORS);
        found = submits(word, next);
        word = next;
    }
    free(line);
    return found;
}
