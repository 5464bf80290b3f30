/* The files that the tool writes: results that appear whole or not at all, and scratch files. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Whether it names a device, a pipe or one of our own streams. */
bool path_is_stream(const char *path);

/* The path with its links followed, if it exists. The caller frees the result. */
char *path_target(const char *path);

/* Refuses a path that output_write could not write, and leaves it as it was. NULL passes. */
void output_check(const char *option, const char *path);

/* Has `print` write the file, which takes the place of any old one only once it is complete.
 * Exits on failure. A NULL path writes nothing. */
void output_write(const char *path, void (*print)(FILE *out, const void *data), const void *data);

/* An absolute path in a private folder that is removed at exit. The caller frees it. The folder is
 * under the current one if possible, since ranks on other hosts seldom share our /tmp. */
char *scratch_path(const char *name);

/* Moves a scratch file out of that folder, and returns its lasting path for the caller to free. */
char *scratch_keep(const char *path);

/* For ways out that skip the exit handlers. */
void scratch_remove(void);
