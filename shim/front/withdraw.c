#include "shim/front/withdraw.h"

#include "shim/process/loaded.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    void *const *functions;
    int count;
} Withdrawn;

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

static bool is_withdrawn(const Withdrawn *withdrawn, ElfW(Addr) address) {
    for (int index = 0; index < withdrawn->count; index++)
        if ((ElfW(Addr))withdrawn->functions[index] == address)
            return true;
    return false;
}

static int clear_references(struct dl_phdr_info *object, size_t size, void *withdrawn) {
    (void)size;
    const ElfW(Phdr) *segment = find_segment(object, PT_DYNAMIC);
    if (!segment)
        return 0;
    ElfW(Addr) base = object->dlpi_addr;
    const ElfW(Dyn) *dynamic = (void *)(base + segment->p_vaddr);
    const ElfW(Sym) *symbols = loaded_table(dynamic, DT_SYMTAB, base);
    const ElfW(Rela) *relocations = loaded_table(dynamic, DT_RELA, base);
    size_t count = loaded_value(dynamic, DT_RELASZ) / sizeof *relocations;
    for (size_t index = 0; index < count; index++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM((uint64_t)relocations[index].r_info)];
        ElfW(Addr) offset = relocations[index].r_offset, *word = (void *)(base + offset);
        if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
            is_withdrawn(withdrawn, *word))
            clear(word, is_protected(object, offset));
    }
    return 0;
}
/* NOLINTEND(performance-no-int-to-ptr) */

void withdraw_functions(void *const *functions, int count) {
    /* The loader passes over a symbol whose value is 0. */
    for (int index = 0; index < count; index++) {
        Dl_info info;
        ElfW(Sym) *symbol = NULL;
        if (dladdr1(functions[index], &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
            clear(&symbol->st_value, true);
    }
    dl_iterate_phdr(clear_references, &(Withdrawn){functions, count});
}
