#include "shim/report/output.h"

#include "base/memory.h"
#include "shim/job/job.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file is first written under a name that is up to this much longer. */
enum { SUFFIX_BYTES = 32 };

static const char *job_id(char pid[16]) {
    static const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID",
                                        "JOB_ID"};
    for (int i = 0; i < LENGTH(names); i++) {
        const char *id = getenv(names[i]);
        if (id && *id)
            return id;
    }
    snprintf(pid, 16, "%d", (int)getpid());
    return pid;
}

/* Any other percent sign stands for itself. What does not fit is cut off. */
static void expand(const char *pattern, char text[PATH_MAX]) {
    char host[HOST_NAME_BYTES] = "", pid[16];
    gethostname(host, sizeof host - 1);
    size_t length = 0;
    for (const char *next = pattern; *next && length < PATH_MAX; next++) {
        bool is_code = *next == '%' && next[1] && strchr("jh%", next[1]);
        next += is_code;
        const char *part = (char[]){*next, 0};
        if (is_code && *next != '%')
            part = *next == 'j' ? job_id(pid) : host;
        length += snprintf(text + length, PATH_MAX - length, "%s", part);
    }
}

bool output_resolve(const char *variable, char path[OPTION_PATH_BYTES], Problem *problem) {
    if (!*path)
        return true;
    char given[PATH_MAX], folder[PATH_MAX];
    expand(path, given);
    char *parent = string_copy(given);
    const char *slash = strrchr(given, '/'), *name = slash ? slash + 1 : given;
    struct stat status;
    bool good = realpath(dirname(parent), folder) && access(folder, W_OK | X_OK) == 0;
    if (good && (!*name || (stat(given, &status) == 0 && S_ISDIR(status.st_mode))))
        good = false, errno = EISDIR;
    if (!good)
        problem_set(problem, "%s: cannot write '%.400s': %s", variable, given, strerror(errno));
    else if (snprintf(path, OPTION_PATH_BYTES, "%s/%s", folder, name) >= PATH_MAX - SUFFIX_BYTES)
        good = problem_set(problem, "%s: the path '%.80s...' is too long", variable, path);
    free(parent);
    return good;
}

/* The program may have chosen a locale with a decimal comma. */
void output_print(Printer *print, const void *content, FILE *out) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), chosen = uselocale(plain);
    print(content, out);
    uselocale(chosen);
    freelocale(plain);
}

/* Through a new file, so that writers at the same time leave one whole. */
bool output_try_to_save(const char *path, Printer *print, const void *content) {
    char partial[PATH_MAX + SUFFIX_BYTES];
    snprintf(partial, sizeof partial, "%s.%d.%d.part", path, job.rank, (int)getpid());
    FILE *out = fopen(partial, "we");
    if (out)
        output_print(print, content, out);
    bool is_written = out && !ferror(out);
    if (out && fclose(out) == 0 && is_written && rename(partial, path) == 0)
        return true;
    int cause = errno;
    unlink(partial);
    errno = cause;
    return false;
}

bool output_save(const char *path, Printer *print, const void *content) {
    if (output_try_to_save(path, print, content))
        return true;
    fprintf(stderr, "collshim: cannot write '%s': %s\n", path, strerror(errno));
    return false;
}
