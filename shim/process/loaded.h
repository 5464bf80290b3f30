/* Questions about the shared libraries in this process. Nothing here loads one. */
#pragma once

#include <limits.h>
#include <link.h>
#include <stdbool.h>

/* The path of the library that holds an address, or NULL. The loader owns the string. */
const char *loaded_holder(const void *address);

/* The path of the shim itself, as the dynamic loader knows it. */
const char *loaded_shim_path(void);

/* The absolute path of a file in the same folder. */
void loaded_sibling(const char *name, char path[PATH_MAX]);

/* The path of the library that gives `symbol` to the loaded `library`: that one itself or a
 * dependency. NULL if none does. The loader owns the string. */
const char *loaded_provider(const char *library, const char *symbol);

/* The path of a library that provides `symbol`, other than `except` (which may be NULL), or NULL.
 * Unlike dlsym, it sees libraries opened with RTLD_LOCAL, as Python opens its modules. */
const char *loaded_find(const char *symbol, const char *except);

/* An entry of an object's dynamic section: a number, or 0; and a table of the object at `base`. */
ElfW(Addr) loaded_value(const ElfW(Dyn) * dynamic, int tag);
const void *loaded_table(const ElfW(Dyn) * dynamic, int tag, ElfW(Addr) base);

/* Whether the program itself was linked to a library whose name starts so. */
bool loaded_program_needs(const char *prefix);
