#include "shim/front/launcher.h"

#include "base/text.h"
#include "shim/process/loaded.h"

#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SETTING_PREFIX "COLLSHIM_"
#define CARRIER_PREFIX "OMPI_" SETTING_PREFIX
#define PROXY_PREFIX "HYDRA_" SETTING_PREFIX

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

static void prepare_for_open_mpi(void) {
    variables_copy(SETTING_PREFIX, CARRIER_PREFIX, true);
    preload_normalise();
}

/* Open MPI 4 starts its daemons with LD_PRELOAD set, and ranks inherit it there as they do from
 * mpirun here. Its own lists will not do: mca_base_env_list aborts beside -x, and
 * mca_base_env_list_internal aborts beside that list and hides the -x lines of a --tune file. */
static void forward_through_orte(void) {
    prepare_for_open_mpi();
    const char *preload = variable_or("LD_PRELOAD", "");
    /* The command passes through a remote shell, and no quoting also suits Slurm, which has none.
     */
    if (strpbrk(preload, " \t\n\"'`$\\;&|<>()[]{}*?!#"))
        return;
    const char *agent = "OMPI_MCA_orte_launch_agent";
    variable_set(agent, "/usr/bin/env LD_PRELOAD=%s %s", preload, variable_or(agent, "orted"));
}

/* Open MPI 5 forwards whatever matches this list, which -x and mca_base_env_list leave alone. */
static void forward_through_prte(void) {
    prepare_for_open_mpi();
    const char *list = "PMIX_MCA_pmdl_ompi_include_envars";
    variable_set(list, "%s,LD_PRELOAD", variable_or(list, "OMPI_*,OPAL_*"));
}

/* sbatch hands its --export down to srun in this variable, so that srun would drop even what the
 * script sets for it. An --export on srun's own command line overrides the variable. */
static void forward_through_srun(void) {
    const char *list = "SLURM_EXPORT_ENV";
    const char *exported = variable_or(list, "ALL");
    if (strcasecmp(exported, "ALL") == 0)
        return;
    if (strcasecmp(exported, "NONE") == 0 || strcasecmp(exported, "NIL") == 0)
        variable_set(list, "LD_PRELOAD");
    else
        variable_set(list, "%s,LD_PRELOAD", exported);
    for (size_t i = 0; environ[i]; i++) {
        if (strncmp(environ[i], SETTING_PREFIX, strlen(SETTING_PREFIX)) != 0)
            continue;
        int name_length = (int)strcspn(environ[i], "=");
        variable_set(list, "%s,%.*s", getenv(list), name_length, environ[i]);
    }
    preload_normalise();
}

/* Slurm tells Hydra's proxy on each node where that node is. The proxy then overwrites this in its
 * ranks with the values of the node where mpiexec runs, so they get a copy under other names. */
static void forward_through_hydra_proxy(void) {
    variables_copy("SLURM_TOPOLOGY_ADDR", PROXY_PREFIX "SLURM_TOPOLOGY_ADDR", true);
    variables_copy("SLURMD_NODENAME", PROXY_PREFIX "SLURMD_NODENAME", true);
}

/* mpirun and mpiexec are links to Open MPI's programs, or run them. */
static const struct {
    const char *program;
    void (*forward)(void);
} LAUNCHERS[] = {
    {"orterun", forward_through_orte}, {"prte", forward_through_prte},
    {"prterun", forward_through_prte}, {"prun", forward_through_prte},
    {"srun", forward_through_srun},    {"hydra_pmi_proxy", forward_through_hydra_proxy},
};

bool launcher_is_off(void) {
    return text_is_word(getenv(SETTING_PREFIX "STRATEGY"), "off");
}

__attribute__((constructor)) static void launcher_forward(void) {
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return;
    for (size_t i = 0; i < sizeof LAUNCHERS / sizeof *LAUNCHERS; i++) {
        if (strcmp(basename(program), LAUNCHERS[i].program) != 0)
            continue;
        /* Remote ranks may get the shim from their own login scripts. */
        if (launcher_is_off())
            setenv(CARRIER_PREFIX "STRATEGY", "off", true);
        else
            LAUNCHERS[i].forward();
    }
}

void launcher_restore_settings(void) {
    variables_copy(CARRIER_PREFIX, SETTING_PREFIX, false);
    variables_copy(PROXY_PREFIX, "", true);
}
