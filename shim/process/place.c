#include "shim/process/place.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uintptr_t address;
    CodePlace *place;
} Search;

static size_t padded(size_t bytes, size_t alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

static void read_build_id(const struct dl_phdr_info *object, const ElfW(Phdr) * segment,
                          CodePlace *place) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF keeps addresses as integers. */
    const unsigned char *notes = (unsigned char *)(object->dlpi_addr + segment->p_vaddr);
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = padded(at + sizeof *note + note->n_namesz, alignment);
        at = padded(content + note->n_descsz, alignment);
        if (note->n_type != NT_GNU_BUILD_ID || at > segment->p_memsz)
            continue;
        for (size_t i = 0; i < note->n_descsz && 2 * i + 2 < sizeof place->build_id; i++)
            snprintf(place->build_id + 2 * i, 3, "%02x", notes[content + i]);
    }
}

static int examine(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    const Search *search = data;
    uintptr_t offset = search->address - object->dlpi_addr;
    const ElfW(Phdr) *segments = object->dlpi_phdr;
    bool holds_it = false;
    for (int i = 0; i < object->dlpi_phnum; i++)
        holds_it |=
            segments[i].p_type == PT_LOAD && offset - segments[i].p_vaddr < segments[i].p_memsz;
    if (!holds_it)
        return false;
    CodePlace *place = search->place;
    place->offset = offset;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (segments[i].p_type == PT_NOTE)
            read_build_id(object, &segments[i], place);
    char *path = realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", NULL);
    snprintf(place->object, sizeof place->object, "%s", path ? path : object->dlpi_name);
    free(path);
    return true;
}

bool place_find(const void *address, CodePlace *place) {
    *place = (CodePlace){0};
    if (!dl_iterate_phdr(examine, &(Search){(uintptr_t)address, place}))
        return false;
    Dl_info symbol;
    if (dladdr((const char *)address - 1, &symbol) && symbol.dli_sname)
        snprintf(place->function, sizeof place->function, "%s", symbol.dli_sname);
    return true;
}
