#include "shim/process/loaded.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char own_folder[PATH_MAX];

const char *loaded_holder(const void *address) {
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fname : NULL;
}

const char *loaded_shim_path(void) {
    return loaded_holder(own_folder);
}

/* The path may be relative, and the program may change its directory before it starts MPI. */
__attribute__((constructor)) static void find_own_folder(void) {
    if (!*own_folder && realpath(loaded_shim_path(), own_folder))
        *strrchr(own_folder, '/') = '\0';
}

void loaded_sibling(const char *name, char path[PATH_MAX]) {
    find_own_folder();
    if (snprintf(path, PATH_MAX, "%s/%s", own_folder, name) >= PATH_MAX)
        *path = '\0';
}

const char *loaded_provider(const char *library, const char *symbol) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return NULL;
    const char *provider = loaded_holder(dlsym(handle, symbol));
    dlclose(handle);
    return provider;
}

typedef struct {
    int remaining;
    const char *path;
} Countdown;

static int count_down(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    Countdown *countdown = data;
    countdown->path = info->dlpi_name;
    return countdown->remaining-- == 0;
}

/* One walk for each library, since dlopen inside a walk can deadlock with another thread's. */
static const char *library_at(int index) {
    Countdown countdown = {.remaining = index};
    return dl_iterate_phdr(count_down, &countdown) ? countdown.path : NULL;
}

const char *loaded_find(const char *symbol, const char *except) {
    const char *library;
    for (int index = 0; (library = library_at(index)); index++) {
        const char *provider = loaded_provider(library, symbol);
        if (provider && (!except || strcmp(provider, except) != 0))
            return provider;
    }
    return NULL;
}

ElfW(Addr) loaded_value(const ElfW(Dyn) * dynamic, int tag) {
    while (dynamic->d_tag != DT_NULL && dynamic->d_tag != tag)
        dynamic++;
    return dynamic->d_tag == tag ? dynamic->d_un.d_val : 0;
}

/* On some processors the loader leaves the address as an offset. */
const void *loaded_table(const ElfW(Dyn) * dynamic, int tag, ElfW(Addr) base) {
    ElfW(Addr) address = loaded_value(dynamic, tag);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF keeps addresses as integers. */
    return (void *)(address < base ? base + address : address);
}

bool loaded_program_needs(const char *prefix) {
    const struct link_map *program = _r_debug.r_map;
    const char *names = loaded_table(program->l_ld, DT_STRTAB, program->l_addr);
    for (const ElfW(Dyn) *entry = program->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            strncmp(names + entry->d_un.d_val, prefix, strlen(prefix)) == 0)
            return true;
    return false;
}
