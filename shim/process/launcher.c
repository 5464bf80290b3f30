#include "shim/process/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SETTING_PREFIX "COLLSHIM_"
#define CARRIER_PREFIX "OMPI_"

// Copies each variable FROMname to TOname. setenv may move `environ` but only appends to it.
static void copy_variables(const char *from, const char *to, int overwrite) {
    for (size_t i = 0; environ && environ[i]; i++) {
        const char *equals = strchr(environ[i], '=');
        if (!equals || strncmp(environ[i], from, strlen(from)) != 0)
            continue;
        const char *stem = environ[i] + strlen(from);
        char *name;
        if (asprintf(&name, "%s%.*s", to, (int)(equals - stem), stem) < 0)
            continue;
        setenv(name, equals + 1, overwrite);
        free(name);
    }
}

void launcher_restore_settings(void) {
    copy_variables(CARRIER_PREFIX SETTING_PREFIX, SETTING_PREFIX, 0);
}
