#include "topo/probe.h"

#include <hwloc/glibc-sched.h>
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
