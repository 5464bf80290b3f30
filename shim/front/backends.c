#include "shim/front/backends.h"

#include "base/memory.h"
#include "base/text.h"
#include "shim/process/loaded.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The longest that any library's description of itself may be. */
enum { VERSION_BYTES = 8192 };

typedef struct {
    const char *path;
    Lookup *find;
    char version[VERSION_BYTES];
    Problem problem; /* why the last back end did not load */
} Library;

/* A back end is linked to no MPI library. It takes the program's, which may have been opened
 * privately. */
static void *try_file(Library *library, const char *file) {
    char path[PATH_MAX];
    loaded_sibling(file, path);
    dlopen(library->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    void *backend = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool (*attach)(Lookup *) =
        backend ? (bool (*)(Lookup *))dlsym(backend, "collshim_attach") : NULL;
    if (attach && attach(library->find))
        return backend;
    problem_set(&library->problem, " (%s)", attach ? "the one installed is too old" : dlerror());
    if (backend)
        dlclose(backend);
    return NULL;
}

/* The newest comes first. Release 0 stands for any. */
static void *try_family(Library *library, const char *family, long release) {
    char folder[PATH_MAX], pattern[64];
    snprintf(pattern, sizeof pattern, release ? "libcollshim-%s%ld.so" : "libcollshim-%s*.so",
             family, release);
    loaded_sibling(".", folder);
    struct dirent **files = NULL;
    void *backend = NULL;
    for (int index = scandir(folder, &files, NULL, versionsort) - 1; index >= 0; index--) {
        if (!backend && fnmatch(pattern, files[index]->d_name, 0) == 0)
            backend = try_file(library, files[index]->d_name);
        free(files[index]);
    }
    free(files);
    return backend;
}

static long release_after(const Library *library, const char *start) {
    bool matches = strncmp(library->version, start, strlen(start)) == 0;
    return matches ? strtol(library->version + strlen(start), NULL, 10) : 0;
}

/* Open MPI's releases differ in what the shim relies on. MPICH's family shares one interface. */
static void *try_all(Library *library) {
    if (strncmp(basename(library->path), "libmpi_abi", strlen("libmpi_abi")) == 0)
        return try_family(library, "abi", 0);
    if (loaded_provider(library->path, "ompi_mpi_comm_world"))
        return try_family(library, "openmpi", release_after(library, "Open MPI v"));
    if (!loaded_provider(library->path, "MPIR_Dup_fn"))
        return NULL;
    long release = release_after(library, "MPICH Version:");
    void *backend = release ? try_family(library, "mpich", release) : NULL;
    return backend ? backend : try_family(library, "mpich", 0);
}

static bool is_first_rank(void) {
    static const char *const names[] = {"PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"};
    for (int index = 0; index < LENGTH(names); index++) {
        const char *rank = getenv(names[index]);
        if (rank)
            return strcmp(rank, "0") == 0;
    }
    return true;
}

void *backend_open(const char *library_path, Lookup *find) {
    static Library library;
    library = (Library){.path = library_path, .find = find};
    int length,
        (*describe)(char *, int *) = (int (*)(char *, int *))find("PMPI_Get_library_version");
    describe(library.version, &length);
    void *backend = try_all(&library);
    if (!backend && is_first_rank())
        fprintf(stderr,
                "collshim: warning: nothing is intercepted, since no back end beside %s fits %.*s "
                "in %s%s. Build collshim with the program's mpicc as MPI_C_COMPILER.\n",
                loaded_shim_path(), (int)strcspn(library.version, ",\n"), library.version,
                library_path, library.problem.text);
    return backend;
}
