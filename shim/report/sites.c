#include "shim/report/sites.h"

#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"

#include <execinfo.h>
#include <string.h>

enum { MOST_CALLERS = 2048, SLOTS = 2 * MOST_CALLERS, MOST_FRAMES = 32, MOST_FRAME_WORDS = 512 };

/* A return address is the program's, or lies in a language binding. Unwinding the stack takes
 * microseconds, but a binding's frame has a fixed size, so that is done once. */
typedef struct {
    _Atomic(const void *) address; /* set last, so that looking needs no lock */
    int kind;  /* a function pointer may call several collectives from one place */
    int words; /* of a binding: up the stack to just past its own return address; otherwise 0 */
    Site *site;
} Slot;

static Slot slots[SLOTS];
static atomic_int used;
static Lock lock;

static bool is_binding(const char *object) {
    const char *name = basename(object);
    return strncmp(name, "libmpi_", 7) == 0 || strncmp(name, "libmpi.", 7) == 0 ||
           strncmp(name, "libmpich", 8) == 0 || strncmp(name, "libmpifort", 10) == 0 ||
           strncmp(name, "libcollshim", 11) == 0;
}

__attribute__((no_sanitize("address", "thread"))) static const void *word_at(Caller caller,
                                                                             int index) {
    return caller.stack[index];
}

/* 0 if the next return address cannot be found. */
static int measure_frame(Caller caller) {
    void *addresses[MOST_FRAMES];
    int count = backtrace(addresses, MOST_FRAMES), depth = 0;
    while (depth < count && addresses[depth] != caller.address)
        depth++;
    for (int word = 0; depth + 1 < count && word < MOST_FRAME_WORDS; word++)
        if (word_at(caller, word) == addresses[depth + 1])
            return word + 1;
    return 0;
}

/* The slot of this address and kind, or the empty one where it belongs. */
static Slot *look_up(const void *address, int kind) {
    for (uint64_t index = hash_add((uintptr_t)address, 0);; index++) {
        Slot *slot = &slots[index % SLOTS];
        const void *held = atomic_load_explicit(&slot->address, memory_order_acquire);
        if (LIKELY((held == address && slot->kind == kind) || !held))
            return slot;
    }
}

/* It holds no lock while it asks the loader, whose own lock another caller may hold. */
OUT_OF_LINE static const Slot *add_slot(Caller caller, int kind) {
    static const Slot none;
    if (!caller.address || used >= MOST_CALLERS)
        return &none;
    Site site = {.event = kind / FORM_COUNT, .form = kind % FORM_COUNT};
    bool is_code = place_find(caller.address, &site.place);
    int words = is_code && is_binding(site.place.object) ? measure_frame(caller) : 0;
    lock_take(&lock);
    Slot *slot = look_up(caller.address, kind);
    if (!slot->address) {
        used++;
        slot->kind = kind;
        slot->words = words;
        if (is_code && !words)
            slot->site = memcpy(allocate(1, sizeof site), &site, sizeof site);
        slot->address = caller.address;
    }
    lock_give(&lock);
    return slot;
}

static const Slot *find_slot(Caller caller, int event, Form form) {
    int kind = event * FORM_COUNT + (int)form;
    const Slot *slot = look_up(caller.address, kind);
    bool is_found = caller.address && slot->address == caller.address && slot->kind == kind;
    return LIKELY(is_found) ? slot : add_slot(caller, kind);
}

Site *sites_find(Caller caller, int event, Form form) {
    const Slot *slot = find_slot(caller, event, form);
    while (slot->words) {
        caller = (Caller){word_at(caller, slot->words - 1), caller.stack + slot->words};
        slot = find_slot(caller, event, form);
    }
    return slot->site;
}

Site *sites_copy(int *count) {
    lock_take(&lock);
    Site *sites = allocate(used, sizeof *sites);
    *count = 0;
    for (const Slot *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->site)
            sites[(*count)++] = *slot->site;
    lock_give(&lock);
    return sites;
}
