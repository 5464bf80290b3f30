#include "shim/front/launcher.h"

#include "shim/process/loaded.h"

#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SETTING_PREFIX "COLLSHIM_"
#define CARRIER_PREFIX "OMPI_" SETTING_PREFIX

static const char *variable_or(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

__attribute__((format(printf, 2, 3))) static void variable_set(const char *name, const char *format,
                                                               ...) {
    va_list arguments;
    va_start(arguments, format);
    char *value;
    if (vasprintf(&value, format, arguments) >= 0) {
        setenv(name, value, 1);
        free(value);
    }
    va_end(arguments);
}

/* Indexes `environ` afresh each time, because setenv may move it. */
static void variables_copy(const char *from_prefix, const char *to_prefix, bool overwrite) {
    for (size_t i = 0; environ && environ[i]; i++) {
        const char *equals = strchr(environ[i], '=');
        if (!equals || strncmp(environ[i], from_prefix, strlen(from_prefix)) != 0)
            continue;
        const char *stem = environ[i] + strlen(from_prefix);
        char *name;
        if (asprintf(&name, "%s%.*s", to_prefix, (int)(equals - stem), stem) < 0)
            continue;
        setenv(name, equals + 1, overwrite);
        free(name);
    }
}

/* Ranks may start in another folder or without LD_LIBRARY_PATH, so they get the shim's full path.
 * The list is joined with colons, which unlike spaces survive on a command line. */
static void preload_normalise(void) {
    const char *shim = loaded_shim_path();
    char *entries = strdup(variable_or("LD_PRELOAD", ""));
    char absolute[PATH_MAX];
    if (entries && realpath(shim, absolute) && !strpbrk(absolute, " :")) {
        unsetenv("LD_PRELOAD");
        char *rest;
        for (char *entry = strtok_r(entries, " :", &rest); entry;
             entry = strtok_r(NULL, " :", &rest)) {
            bool relative = *entry != '/' && strcmp(basename(entry), basename(shim)) == 0;
            const char *before = variable_or("LD_PRELOAD", "");
            variable_set("LD_PRELOAD", "%s%s%s", before, *before ? ":" : "",
                         relative ? absolute : entry);
        }
    }
    free(entries);
}

/* Open MPI 4 starts its daemons with LD_PRELOAD set, and ranks inherit it there as they do from
 * mpirun here. Its own lists will not do: mca_base_env_list aborts beside -x, and
 * mca_base_env_list_internal aborts beside that list and hides the -x lines of a --tune file. */
static void forward_preload_through_orte(void) {
    const char *preload = variable_or("LD_PRELOAD", "");
    /* The command passes through a remote shell, and no quoting also suits Slurm, which has none.
     */
    if (strpbrk(preload, " \t\n\"'`$\\;&|<>()[]{}*?!#"))
        return;
    const char *agent = "OMPI_MCA_orte_launch_agent";
    variable_set(agent, "/usr/bin/env LD_PRELOAD=%s %s", preload, variable_or(agent, "orted"));
}

/* Open MPI 5 forwards whatever matches this list, which -x and mca_base_env_list leave alone. */
static void forward_preload_through_prte(void) {
    const char *list = "PMIX_MCA_pmdl_ompi_include_envars";
    variable_set(list, "%s,LD_PRELOAD", variable_or(list, "OMPI_*,OPAL_*"));
}

/* mpirun and mpiexec are links to these programs, or run them. */
static const struct {
    const char *program;
    void (*forward_preload)(void);
} LAUNCHERS[] = {
    {"orterun", forward_preload_through_orte},
    {"prte", forward_preload_through_prte},
    {"prterun", forward_preload_through_prte},
    {"prun", forward_preload_through_prte},
};

__attribute__((constructor)) static void launcher_forward(void) {
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return;
    for (size_t i = 0; i < sizeof LAUNCHERS / sizeof *LAUNCHERS; i++) {
        if (strcmp(basename(program), LAUNCHERS[i].program) != 0)
            continue;
        variables_copy(SETTING_PREFIX, CARRIER_PREFIX, true);
        preload_normalise();
        LAUNCHERS[i].forward_preload();
    }
}

void launcher_restore_settings(void) {
    variables_copy(CARRIER_PREFIX, SETTING_PREFIX, false);
}
