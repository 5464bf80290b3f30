/* Picks the back end for an MPI library, among those in the front's own folder. */
#pragma once

/* Gives the library's own function of a name, or NULL. */
typedef void *Lookup(const char *name);

/* Returns a handle for dlsym. If none fits, it returns NULL after one warning for the job. */
void *backend_open(const char *library_path, Lookup *find);
