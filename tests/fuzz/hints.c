/* The input is an environment, a variable a line. A line SLURM=ADDRESS gives the next rank its
 * address. Variables that name a file are left out, so that no file of this machine is opened. */
#include "policies/settings.h"
#include "tests/fuzz/support.h"

#include <string.h>

enum { MAX_VARIABLES = 16 };

bool fuzz_text(char *text) {
    char *environment[MAX_VARIABLES + 1] = {0}, *slurm[FUZZ_RANKS] = {"", "", "", "", "", ""};
    for (int variables = 0, ranks = 0; text && variables < MAX_VARIABLES;) {
        char *line = strsep(&text, "\n");
        if (strncmp(line, "SLURM=", 6) == 0)
            slurm[ranks++ % FUZZ_RANKS] = line + 6;
        else if (!strstr(line, "_RULES=") && !strstr(line, "_TOPOLOGY="))
            environment[variables++] = line;
    }

    char words[4096];
    FILE *warnings = fmemopen(words, sizeof words, "w");
    Settings settings;
    Problem problem = {0};
    bool accepted =
        fuzz_explained(settings_read(&settings, environment, warnings, &problem), &problem) &&
        fuzz_survey(&settings.hints, slurm);
    settings_free(&settings);
    fclose(warnings);
    return accepted;
}
