/* Asks hwloc where ranks are bound, without letting the program or its MPI library see our copy. */
#pragma once

#include "topo/topology.h"

#include <sched.h>

/* As probe_bindings. If the module cannot be loaded, it leaves `bindings` as they are. */
void bindings_probe(const cpu_set_t *masks, int count, Binding *bindings);
