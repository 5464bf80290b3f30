/* Asks hwloc about this machine. Nothing else in the project sees hwloc. */
#pragma once

#include "topo/topology.h"

#include <hwloc.h>
#include <sched.h>

/* The package, NUMA domain and L3 cache that hold a set of processors. */
Binding probe_binding(hwloc_topology_t machine, hwloc_const_cpuset_t processors);

/* The same for several ranks of this machine, from their affinity masks: one rank pays for loading
 * the description, not all. If hwloc fails, the ranks count as unbound. */
void probe_bindings(const cpu_set_t *masks, int count, Binding *bindings);

/* The same for ranks on the successive processors of a machine in hwloc's synthetic notation. */
bool probe_synthetic(const char *description, int count, Binding *bindings);
