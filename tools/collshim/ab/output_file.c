#include "tools/collshim/ab/output_file.h"

#include "base/format.h"
#include "tools/collshim/support/cli.h"
#include "tools/collshim/support/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *given_path;
static char *file_path, *saved_path;

/* Beside the original and outside the scratch folder, so that it outlives even SIGKILL. */
static void original_save(void) {
    char *path = format_string("%s.saved-XXXXXX", file_path);
    int reserved = mkstemp(path);
    if (reserved < 0 || close(reserved) != 0 || rename(file_path, path) != 0) {
        int error = errno;
        if (reserved >= 0)
            unlink(path);
        cli_refuse("--output: cannot set '%s' aside: %s", given_path, strerror(error));
    }
    saved_path = path;
    atexit(output_file_release);
    cli_say("'%s' is set aside as '%s' until the runs end", given_path, basename(saved_path));
}

void output_file_claim(const char *path) {
    if (!path)
        return;
    given_path = path;
    file_path = path_target(path);
    struct stat status;
    bool exists = lstat(file_path, &status) == 0;
    if (!*path || (!exists && errno != ENOENT))
        cli_refuse("--output: cannot use '%s': %s", path, strerror(errno));
    if (exists && (!S_ISREG(status.st_mode) || path_is_stream(path)))
        cli_refuse("--output: '%s' is not a regular file", path);
    if (exists)
        original_save();
}

void output_file_clear(void) {
    if (file_path && unlink(file_path) != 0 && errno != ENOENT)
        cli_exit(STATUS_FAILED, "--output: cannot remove the previous run's '%s': %s", given_path,
                 strerror(errno));
}

static bool stream_append(FILE *in, const char *log_path) {
    FILE *out = fopen(log_path, "a");
    if (!out)
        return false;
    fputc('\n', out); /* the log may end in the middle of a line */
    char block[BUFSIZ];
    while (!feof(in) && !ferror(in))
        fwrite(block, 1, fread(block, 1, sizeof block, in), out);
    bool is_copied = !ferror(in) && !ferror(out);
    return fclose(out) == 0 && is_copied;
}

char *output_file_append(const char *log_path) {
    if (!file_path)
        return NULL;
    FILE *in = fopen(file_path, "r");
    if (!in && errno == ENOENT)
        return format_string("--output: the run did not write '%s'", given_path);
    char *fault = NULL;
    if (!in || !stream_append(in, log_path))
        fault = format_string("--output: cannot copy '%s': %s", given_path, strerror(errno));
    if (in)
        fclose(in);
    return fault;
}

void output_file_release(void) {
    if (saved_path && rename(saved_path, file_path) != 0)
        cli_say("warning: cannot move '%s' back to '%s': %s", saved_path, given_path,
                strerror(errno));
    free(saved_path);
    free(file_path);
    saved_path = file_path = NULL;
}
