#include "tools/collshim/support/preflight.h"

#include "base/memory.h"
#include "tools/collshim/support/cli.h"
#include "tools/collshim/support/install.h"

#include <string.h>
#include <unistd.h>

bool preflight_check(const Environment *additions, Problem *problem) {
    int inherited = 0;
    while (environ[inherited])
        inherited++;
    char **all = allocate((size_t)additions->count + inherited + 1, sizeof *all);
    /* In this list the first of a name counts, and in a job the last. */
    for (int index = 0; index < additions->count; index++)
        all[index] = additions->assignments[additions->count - 1 - index];
    memcpy(all + additions->count, environ, inherited * sizeof *all);
    Settings settings;
    bool good =
        settings_read(&settings, all, NULL, problem) && hints_check(&settings.hints, problem);
    settings_free(&settings);
    free(all);
    return good;
}

Settings preflight_read(void) {
    Settings settings;
    Problem problem;
    if (!settings_read(&settings, environ, stderr, &problem) ||
        !hints_check(&settings.hints, &problem))
        cli_refuse("%s", problem.text);
    return settings;
}

static void variable_drop(const char *name) {
    const char *value = getenv(name);
    if (value && *value)
        cli_say("warning: ignoring %s, which would distort the comparison", name);
    unsetenv(name);
}

void preflight_for_measuring(void) {
    static const char *const names[] = {"COLLSHIM_STRATEGY", "COLLSHIM_RULES",  "COLLSHIM_REPORT",
                                        "COLLSHIM_VERBOSE",  "COLLSHIM_VERIFY", "COLLSHIM_LEARN",
                                        "COLLSHIM_SUMMARY"};
    for (int index = 0; index < LENGTH(names); index++)
        variable_drop(names[index]);
    for (int call = 0; call < CALL_COUNT; call++)
        variable_drop(variable_of_call(call, (char[VARIABLE_NAME_BYTES]){0}));
    install_drop_preload();
    Settings settings = preflight_read();
    settings_free(&settings);
}
