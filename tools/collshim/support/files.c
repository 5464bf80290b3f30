#include "tools/collshim/support/files.h"

#include "base/format.h"
#include "base/memory.h"
#include "tools/collshim/support/cli.h"

#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* /dev/stdout and pipes are written in place: a rename would replace them. */
bool path_is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || !strncmp(path, "/dev/std", 8));
}

/* The file that a link names is replaced, not the link. */
char *path_target(const char *path) {
    char *target = realpath(path, NULL);
    return target ? target : string_copy(path);
}

static char *draft_of(const char *target) {
    return format_string("%s.%d.part", target, (int)getpid());
}

static int output_error(const char *path) {
    struct stat status;
    if (!*path)
        return ENOENT;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return EISDIR;
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return errno;
    if (path_is_stream(path))
        return 0;
    char *target = path_target(path), *draft = draft_of(target);
    FILE *probe = fopen(draft, "wx");
    int error = probe ? 0 : errno;
    if (probe) {
        fclose(probe);
        unlink(draft);
    }
    free(draft);
    free(target);
    return error;
}

void output_check(const char *option, const char *path) {
    int error = path ? output_error(path) : 0;
    if (error)
        cli_refuse("%s: cannot write '%s': %s", option, path, strerror(error));
}

void output_write(const char *path, void (*print)(FILE *out, const void *data), const void *data) {
    if (!path)
        return;
    bool stream = path_is_stream(path);
    char *target = path_target(path), *draft = draft_of(target);
    FILE *out = stream ? fopen(path, "a") : fopen(draft, "wx");
    bool written = out != NULL;
    if (out) {
        print(out, data);
        written = fflush(out) == 0 && !ferror(out) && (stream || fsync(fileno(out)) == 0);
        written &= fclose(out) == 0;
    }
    if (!written || (!stream && rename(draft, target) != 0)) {
        int error = errno;
        unlink(draft);
        cli_exit(STATUS_FAILED, "cannot write '%s': %s", path, strerror(error));
    }
    free(draft);
    free(target);
}

static char *scratch_parent, *scratch_folder;

static int entry_remove(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void scratch_remove(void) {
    if (scratch_folder)
        nftw(scratch_folder, entry_remove, 4, FTW_DEPTH | FTW_PHYS);
}

static void scratch_create(void) {
    const char *temporary = getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir;
    const char *wanted = access(".", W_OK) == 0 ? "." : temporary;
    scratch_parent = path_target(wanted);
    char *folder = format_string("%s/.collshim-XXXXXX", scratch_parent);
    if (!mkdtemp(folder))
        cli_refuse("cannot make a scratch folder in '%s': %s", scratch_parent, strerror(errno));
    scratch_folder = folder;
    atexit(scratch_remove);
}

char *scratch_path(const char *name) {
    if (!scratch_folder)
        scratch_create();
    return format_string("%s/%s", scratch_folder, name);
}

char *scratch_keep(const char *path) {
    char *kept = format_string("%s/collshim-failed-XXXXXX.log", scratch_parent);
    int reserved = mkstemps(kept, (int)strlen(".log"));
    if (reserved < 0 || close(reserved) != 0 || rename(path, kept) != 0)
        cli_say("cannot keep the job's output as '%s': %s", kept, strerror(errno));
    return kept;
}
