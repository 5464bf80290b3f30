// Bindings on machines that hwloc makes up.
#include "tests/unit/support.h"

#include "topo/probe.h"
#include "topo/resources.h"

static const char TWO_SOCKETS[] = "package:2 numa:2 l3:2 core:4 pu:2";

static void assert_binding(const char *description, const char *list, Binding expected) {
    hwloc_topology_t machine;
    hwloc_cpuset_t processors = hwloc_bitmap_alloc();
    assert_int_equal(hwloc_topology_init(&machine), 0);
    assert_int_equal(hwloc_topology_set_synthetic(machine, description), 0);
    assert_int_equal(hwloc_topology_load(machine), 0);
    assert_int_equal(hwloc_bitmap_list_sscanf(processors, list), 0);
    Binding binding = probe_binding(machine, processors);
    assert_memory_equal(&binding, &expected, sizeof binding);
    hwloc_bitmap_free(processors);
    hwloc_topology_destroy(machine);
}

TEST(a_core_lies_in_one_group_at_each_level) {
    assert_binding(TWO_SOCKETS, "0-1", (Binding){{0, 0, 0}});
    assert_binding(TWO_SOCKETS, "26-27", (Binding){{0, 1, 3}});
    assert_binding(TWO_SOCKETS, "63", (Binding){{1, 3, 7}});
}

TEST(a_wider_binding_has_no_group_at_the_levels_it_spans) {
    assert_binding(TWO_SOCKETS, "32-47", (Binding){{1, 2, -1}});
    assert_binding(TWO_SOCKETS, "32-63", (Binding){{1, -1, -1}});
    assert_binding(TWO_SOCKETS, "31-32", (Binding){{-1, -1, -1}});
}

TEST(levels_may_be_missing_and_numbers_interleaved) {
    assert_binding("package:2 core:2 pu:1", "2", (Binding){{1, 0, -1}});
    assert_binding("package:2 numa:1 l3:1 core:2 pu:1(indexes=0,2,1,3)", "1", (Binding){{1, 1, 1}});
}

TEST(one_rank_probes_for_all_from_their_masks) {
    cpu_set_t masks[2];
    Binding bindings[2];
    for (int rank = 0; rank < 2; rank++) {
        CPU_ZERO(&masks[rank]);
        CPU_SET(9 + 32 * rank, &masks[rank]);
    }
    setenv("HWLOC_SYNTHETIC", TWO_SOCKETS, 1);
    probe_bindings(masks, 2, bindings);
    unsetenv("HWLOC_SYNTHETIC");
    assert_memory_equal(bindings, ((Binding[]){{{0, 0, 1}}, {{1, 2, 5}}}), sizeof bindings);
    masks[1] = masks[0];
    assert_int_equal(probe_processors(masks, 2), 1);
}
