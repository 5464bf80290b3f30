/* Points the front's names at a back end, or at whatever the program would have called anyway. */
#include "shim/front/backends.h"
#include "shim/front/exports.h"
#include "shim/front/launcher.h"
#include "shim/front/withdraw.h"
#include "shim/process/loaded.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every MPI library defines this, and stubs and profiling tools have no reason to. */
static const char MPI_MARK[] = "PMPI_Get_library_version";

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static void *scope; /* where to look for what the program opened privately */
static bool has_library;

static const char *symbol_of(const Export *export, Name name) {
    return export->profiling_name + (name == NAME_PLAIN);
}

static void *find_hidden(const char *name) {
    void *found = dlsym(RTLD_NEXT, name);
    if (found || !scope)
        return found;
    found = dlsym(scope, name);
    return loaded_holder(found) == loaded_shim_path() ? NULL : found;
}

/* The caller's own libraries come first, as they would for the loader. */
static void choose_scope(const char *name, const void *caller) {
    const char *own = loaded_shim_path(), *provider = loaded_holder(caller);
    const char *found = provider ? loaded_provider(provider, name) : NULL;
    if (!found || found == own)
        provider = loaded_find(name, own);
    scope = provider ? dlopen(provider, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* Fortran bindings and other tools call the profiling name, so that one leads to the shim. The
 * plain name first gives a tool that the front would otherwise hide its turn. */
static void bind(const Export *export, void *backend) {
    const char *name = symbol_of(export, NAME_PLAIN);
    void *plain = find_hidden(name), *profiling = find_hidden(export->profiling_name);
    void *own = backend && profiling ? dlsym(backend, name) : NULL;
    bool has_tool = plain && plain != profiling && loaded_holder(plain) != loaded_holder(profiling);
    if (own && !has_tool)
        plain = own;
    if (plain)
        *export->targets[NAME_PLAIN] = (Function *)plain;
    if (profiling)
        *export->targets[NAME_PROFILING] = (Function *)(own ? own : profiling);
}

static void withdraw_lacking(void) {
    void *front = dlopen(loaded_shim_path(), RTLD_LAZY | RTLD_NOLOAD);
    for (int index = 0; index < EXPORT_COUNT; index++)
        for (Name name = 0; name < NAME_COUNT; name++)
            if (!find_hidden(symbol_of(EXPORTS[index], name)))
                withdraw_symbol(dlsym(front, symbol_of(EXPORTS[index], name)));
    withdraw_references(find_hidden);
}

/* The program must not find our failed look-ups there. */
static void forget_errors(void) {
    dlerror();
}

/* What the program's first libraries do not find now, they would never have found. */
__attribute__((constructor)) static void withdraw_at_start(void) {
    withdraw_references(find_hidden);
    forget_errors();
}

static void bind_library(const char *path) {
    has_library = true;
    launcher_restore_settings();
    void *backend = launcher_is_off() ? NULL : backend_open(path, find_hidden);
    for (int index = 0; index < EXPORT_COUNT; index++)
        bind(EXPORTS[index], backend);
    withdraw_lacking();
}

/* Stubs that were opened privately serve only their own module, and may be closed again, so they
 * are looked up at each call. So is any stub's MPI_Init, since a real library may yet be started.
 */
static Function *find_stub(const Export *export, const char *symbol) {
    Function *stub = (Function *)find_hidden(symbol);
    if (scope)
        dlclose(scope);
    scope = NULL;
    if (!strstr(symbol, "MPI_Init"))
        bind(export, NULL);
    return stub;
}

Function *front_resolve(const Export *export, Name name, const void *caller) {
    const char *symbol = symbol_of(export, name);
    pthread_mutex_lock(&lock);
    if (!has_library) {
        choose_scope(symbol, caller);
        const char *library = loaded_holder(find_hidden(MPI_MARK));
        if (library)
            bind_library(library);
    }
    Function *target = NULL;
    if (!has_library)
        target = find_stub(export, symbol);
    else if (find_hidden(symbol))
        target = *export->targets[name];
    forget_errors();
    pthread_mutex_unlock(&lock);
    if (target)
        return target;
    fprintf(stderr, "collshim: the program calls %s, which no MPI library in it has\n", symbol);
    abort();
}
