#include "tools/collshim/report/symbols.h"

#include "base/format.h"
#include "base/memory.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ runtime has no C header for it. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static const char *keep(Report *report, int index, const char *key, const char *text) {
    char *printable = format_printable(text);
    json_t *string = json_string(printable);
    free(printable);
    json_object_set_new(json_array_get(json_object_get(report->document, "sites"), index), key,
                        string);
    return json_string_value(string);
}

static bool is_same_build(Dwfl_Module *module, const char *build_id) {
    const unsigned char *bytes;
    GElf_Addr unused;
    int count = dwfl_module_build_id(module, &bytes, &unused);
    for (size_t at = 0; at < strlen(build_id) / 2; at++) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", (int)at < count ? bytes[at] : 0);
        if ((int)at >= count || strncmp(digits, build_id + 2 * at, 2) != 0)
            return false;
    }
    return true;
}

/* The innermost, which may have been inlined, since the line is that one's. */
static const char *find_function(Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Addr bias;
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias), *scopes = NULL;
    int count = unit ? dwarf_getscopes(unit, address - bias, &scopes) : 0;
    const char *name = NULL;
    for (int index = 0; !name && index < count; index++) {
        int tag = dwarf_tag(&scopes[index]);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            name = dwarf_diename(&scopes[index]);
    }
    free(scopes);
    return name ? name : dwfl_module_addrname(module, address);
}

static void read_module(Report *report, int index, Dwfl_Module *module) {
    ReportSite *site = &report->sites[index];
    Dwarf_Addr address = (Dwarf_Addr)site->offset - 1; /* inside the call instruction */
    const char *function = find_function(module, address);
    if (function)
        site->function = keep(report, index, "function", function);
    Dwfl_Line *line = dwfl_module_getsrc(module, address);
    const char *file = line ? dwfl_lineinfo(line, NULL, &site->line, NULL, NULL, NULL) : NULL;
    if (file)
        site->file = keep(report, index, "file", file);
}

static void demangle(Report *report, int index) {
    ReportSite *site = &report->sites[index];
    char *plain =
        strncmp(site->function, "_Z", 2) ? NULL : __cxa_demangle(site->function, NULL, NULL, NULL);
    if (plain)
        site->function = keep(report, index, "function", plain);
    free(plain);
}

/* Sites in one object share a session, as reading its debug information can take seconds. */
static void resolve_object(Report *report, int first, int count) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    const char *object = report->sites[first].object;
    struct stat status;
    if (stat(object, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, object, object, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    for (int index = first; module && index < count; index++)
        if (strcmp(report->sites[index].object, object) == 0 &&
            is_same_build(module, report->sites[index].build_id))
            read_module(report, index, module);
    dwfl_end(session);
}

void symbols_resolve(Report *report, int count) {
    count = LESSER(count, report->site_count);
    for (int index = 0; index < count; index++) {
        int first = 0;
        while (strcmp(report->sites[first].object, report->sites[index].object) != 0)
            first++;
        if (first == index)
            resolve_object(report, first, count);
        demangle(report, index);
    }
}
