#include "shim/process/bindings.h"

#include "shim/process/loaded.h"

#include <dlfcn.h>
#include <stdio.h>

typedef void Probe(const cpu_set_t *masks, int count, Binding *bindings);

void bindings_probe(const cpu_set_t *masks, int count, Binding *bindings) {
    char path[PATH_MAX];
    loaded_sibling("libcollshim-hwloc.so", path);
    void *module = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
    Probe *probe = module ? (Probe *)dlsym(module, "probe_bindings") : NULL;
    if (probe)
        probe(masks, count, bindings);
    else
        fprintf(stderr, "collshim: warning: the ranks count as unbound: %s\n", dlerror());
    if (module)
        dlclose(module);
}
