#include "tools/collshim/support/install.h"

#include "base/format.h"
#include "base/memory.h"
#include "tools/collshim/support/cli.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

static const char LIBRARY[] = "libcollshim.so";

static char *file_in(const char *folder, const char *subfolder, const char *name) {
    char *path = format_string("%s/%s/%s", folder, subfolder, name), *found = realpath(path, NULL);
    free(path);
    return found;
}

static char *file_find(const char *name, const char *installed_subfolder) {
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        cli_refuse("cannot read /proc/self/exe to find %s: %s", name, strerror(errno));
    const char *folder = dirname(self);
    char *found = file_in(folder, ".", name);
    if (!found)
        found = file_in(folder, installed_subfolder, name);
    if (!found)
        cli_refuse("cannot find %s in %s/%s: the installation is incomplete", name, folder,
                   installed_subfolder);
    free(self);
    return found;
}

char *install_find_bench(void) {
    return file_find("collshim-bench", "");
}

void install_drop_preload(void) {
    const char *inherited = getenv("LD_PRELOAD");
    if (!inherited)
        return;
    char *entries = string_copy(inherited), *kept = allocate(strlen(inherited) + 1, 1);
    char *end = kept;
    for (char *entry = strtok(entries, " :"); entry; entry = strtok(NULL, " :"))
        if (strncmp(basename(entry), LIBRARY, strlen(LIBRARY)) != 0)
            end += sprintf(end, "%s%s", end == kept ? "" : ":", entry);
    if (*kept)
        setenv("LD_PRELOAD", kept, 1);
    else
        unsetenv("LD_PRELOAD");
    free(kept);
    free(entries);
}

static void list_append(Environment *environment, const char *name, const char *entry) {
    const char *old = getenv(name);
    char *list = old && *old ? format_string("%s:%s", old, entry) : string_copy(entry);
    environment_set(environment, name, list);
    free(list);
}

void install_preload(Environment *environment) {
    char *library = file_find(LIBRARY, COLLSHIM_LIBRARY_FOLDER);
    if (strchr(library, ':'))
        cli_refuse("cannot preload '%s': the loader takes no path with a colon", library);
    /* The loader splits LD_PRELOAD at spaces too, but not its search path. */
    if (strchr(library, ' ')) {
        list_append(environment, "LD_PRELOAD", LIBRARY);
        list_append(environment, "LD_LIBRARY_PATH", dirname(library));
    } else {
        list_append(environment, "LD_PRELOAD", library);
    }
    free(library);
}
