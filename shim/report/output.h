/* The files that the shim writes. */
#pragma once

#include "policies/settings.h"

/* On rank 0, at start: fills in %j, %h and %%, refuses a path that could not be written at the end,
 * and makes it absolute, as the program may change its directory. An empty one stays empty. */
bool output_resolve(const char *variable, char path[OPTION_PATH_BYTES], Problem *problem);

typedef void Printer(const void *content, FILE *out);

/* Prints in the C locale. */
void output_print(Printer *print, const void *content, FILE *out);

/* Writes the file whole or not at all. */
bool output_try_to_save(const char *path, Printer *print, const void *content);

/* The same, and says on standard error if it could not. */
bool output_save(const char *path, Printer *print, const void *content);
