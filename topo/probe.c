#include "topo/probe.h"

#include "base/memory.h"
#include "base/text.h"

#include <hwloc/glibc-sched.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int group_holding(hwloc_topology_t machine, hwloc_obj_type_t type,
                         hwloc_const_cpuset_t processors) {
    for (hwloc_obj_t group = NULL; (group = hwloc_get_next_obj_by_type(machine, type, group));)
        if (hwloc_bitmap_isincluded(processors, group->cpuset))
            return (int)group->logical_index;
    return -1;
}

Binding probe_binding(hwloc_topology_t machine, hwloc_const_cpuset_t processors) {
    return (Binding){{
        [LEVEL_PACKAGE] = group_holding(machine, HWLOC_OBJ_PACKAGE, processors),
        [LEVEL_NUMA] = group_holding(machine, HWLOC_OBJ_NUMANODE, processors),
        [LEVEL_L3] = group_holding(machine, HWLOC_OBJ_L3CACHE, processors),
    }};
}

void probe_bindings(const cpu_set_t *masks, int count, Binding *bindings) {
    memset(bindings, -1, count * sizeof *bindings);
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) != 0)
        return;
    /* Other ranks may be confined to processors that this one may not use. The x86 component
     * would move this thread to each processor in turn. */
    hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(machine) == 0) {
        hwloc_cpuset_t processors = hwloc_bitmap_alloc();
        for (int i = 0; i < count; i++) {
            hwloc_cpuset_from_glibc_sched_affinity(machine, processors, &masks[i], sizeof *masks);
            bindings[i] = probe_binding(machine, processors);
        }
        hwloc_bitmap_free(processors);
    }
    hwloc_topology_destroy(machine);
}

bool probe_synthetic(const char *description, int count, Binding *bindings) {
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) != 0)
        return false;
    bool good = hwloc_topology_set_synthetic(machine, description) == 0 &&
                hwloc_topology_load(machine) == 0;
    hwloc_obj_t processor = NULL;
    for (int i = 0; good && i < count; i++) {
        processor = processor ? processor->next_cousin : NULL;
        if (!processor)
            processor = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0);
        bindings[i] = probe_binding(machine, processor->cpuset);
    }
    hwloc_topology_destroy(machine);
    return good;
}

/* The numbers in a control group's file, or 0 if it has none. */
static int read_numbers(const char *hierarchy, const char *group, const char *name, int *values,
                        int most) {
    char path[PATH_MAX + 64];
    Problem ignored;
    snprintf(path, sizeof path, "/sys/fs/cgroup%s%s/%s", hierarchy, group, name);
    char *text = text_read_file(path, &ignored);
    int count = text ? text_to_ints(text, 1, INT32_MAX, values, most) : 0;
    free(text);
    return GREATER(count, 0);
}

/* The least quota of a group and those above it. Version 2 has "QUOTA PERIOD" in one file. */
static int quota_above(char *group, bool is_version_2) {
    int least = 0;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        int values[2];
        *end = '\0';
        bool limited = is_version_2
                           ? read_numbers("", group, "cpu.max", values, 2) == 2
                           : read_numbers("/cpu", group, "cpu.cfs_quota_us", values, 1) &&
                                 read_numbers("/cpu", group, "cpu.cfs_period_us", values + 1, 1);
        int processors = limited ? GREATER(values[0] / values[1], 1) : 0;
        least = limited && (!least || processors < least) ? processors : least;
    }
    return least;
}

int probe_quota(void) {
    Problem ignored;
    char *text = text_read_file("/proc/self/cgroup", &ignored), *rest = text;
    int quota = 0;
    for (char *line; !quota && (line = strsep(&rest, "\n"));) {
        char *group = strstr(line, ":/");
        if (group &&
            (strncmp(line, "0::", 3) == 0 || strstr(line, ":cpu:") || strstr(line, ":cpu,")))
            quota = quota_above(group + 1, *line == '0');
    }
    free(text);
    return quota;
}

int probe_processors(const cpu_set_t *masks, int count) {
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int i = 0; i < count; i++)
        CPU_OR(&all, &all, &masks[i]);
    return CPU_COUNT(&all);
}

uint64_t probe_cache_bytes(void) {
    char path[64];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cache/index3/size", sched_getcpu());
    Problem ignored;
    char *text = text_read_file(path, &ignored);
    uint64_t kilobytes = text ? strtoull(text, NULL, 10) : 0;
    free(text);
    return kilobytes << 10;
}
