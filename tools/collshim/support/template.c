#include "tools/collshim/support/template.h"

#include "base/memory.h"
#include "tools/collshim/support/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *template_of_path(const char *path) {
    char *template = allocate(2 * strlen(path) + 1, 1);
    for (char *end = template; *path; path++) {
        if (*path == '%')
            *end++ = '%';
        *end++ = *path;
    }
    return template;
}

/* Only rank 0 knows the job's id and host. In a file's name, %j and %h stand in for them here; in a
 * folder's name they leave the whole check to the library. */
void template_check(const char *variable, const char *template) {
    char *path = allocate(strlen(template) + 1, 1), *end = path;
    bool is_folder_known = true;
    for (const char *next = template; *next; next++) {
        if (next[0] == '%' && next[1] == '%')
            next++;
        else if (next[0] == '%' && (next[1] == 'j' || next[1] == 'h') && strchr(next, '/'))
            is_folder_known = false;
        *end++ = *next;
    }
    if (is_folder_known)
        output_check(variable, path);
    free(path);
}

void environment_set_template(Environment *environment, const char *name, const char *template) {
    char *folder = *template == '/' ? NULL : getcwd(NULL, 0);
    if (!folder) {
        environment_set(environment, name, template);
        return;
    }
    char *escaped = template_of_path(folder);
    char *absolute = format_string("%s/%s", escaped, template);
    environment_set(environment, name, absolute);
    free(absolute);
    free(escaped);
    free(folder);
}
