#include "shim/front/withdraw.h"

#include "base/memory.h"
#include "shim/process/loaded.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const char *name;
    ElfW(Addr) * word;
    bool is_read_only;
} Reference;

typedef struct {
    Reference *list;
    int count;
} References;

static uintptr_t page_of(uintptr_t address) {
    return address & -(uintptr_t)getpagesize();
}

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF keeps addresses as integers. */
static void clear(ElfW(Addr) * word, bool is_read_only) {
    void *page = (void *)page_of((uintptr_t)word);
    if (is_read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    *word = 0;
    if (is_read_only)
        mprotect(page, 1, PROT_READ);
}

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *object, unsigned type) {
    for (int index = 0; index < object->dlpi_phnum; index++)
        if (object->dlpi_phdr[index].p_type == type)
            return &object->dlpi_phdr[index];
    return NULL;
}

/* The loader protects this part after relocation, up to its last whole page. */
static bool is_protected(const struct dl_phdr_info *object, ElfW(Addr) offset) {
    const ElfW(Phdr) *part = find_segment(object, PT_GNU_RELRO);
    return part && offset >= page_of(part->p_vaddr) &&
           offset < page_of(part->p_vaddr + part->p_memsz);
}

static int list_references(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    References *found = data;
    const ElfW(Phdr) *segment = find_segment(object, PT_DYNAMIC);
    if (!segment)
        return 0;
    ElfW(Addr) base = object->dlpi_addr;
    const ElfW(Dyn) *dynamic = (void *)(base + segment->p_vaddr);
    const ElfW(Sym) *symbols = loaded_table(dynamic, DT_SYMTAB, base);
    const ElfW(Rela) *relocations = loaded_table(dynamic, DT_RELA, base);
    size_t count = loaded_value(dynamic, DT_RELASZ) / sizeof *relocations;
    const char *names = loaded_table(dynamic, DT_STRTAB, base);
    /* Most need no symbol, and come first. */
    for (size_t index = loaded_value(dynamic, DT_RELACOUNT); index < count; index++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM((uint64_t)relocations[index].r_info)];
        if (ELF64_ST_BIND(symbol->st_info) != STB_WEAK || symbol->st_shndx != SHN_UNDEF ||
            !strstr(names + symbol->st_name, "MPI"))
            continue;
        ElfW(Addr) offset = relocations[index].r_offset;
        found->list = array_grow(found->list, found->count, sizeof *found->list);
        found->list[found->count++] = (Reference){names + symbol->st_name, (void *)(base + offset),
                                                  is_protected(object, offset)};
    }
    return 0;
}

/* A look-up inside the loader's walk could deadlock with another thread's dlopen. */
void withdraw_references(Lookup *find) {
    References found = {0};
    dl_iterate_phdr(list_references, &found);
    for (int index = 0; index < found.count; index++) {
        const Reference *reference = &found.list[index];
        if (loaded_holder((void *)*reference->word) == loaded_shim_path() && !find(reference->name))
            clear(reference->word, reference->is_read_only);
    }
    free(found.list);
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* The loader passes over a symbol whose value is 0. */
void withdraw_symbol(const void *function) {
    Dl_info info;
    ElfW(Sym) *symbol = NULL;
    if (dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
        clear(&symbol->st_value, true);
}
