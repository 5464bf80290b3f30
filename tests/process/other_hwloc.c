/* A program's own hwloc, of a release whose interface the shim does not know. */
#include <stdlib.h>

int hwloc_topology_set_components(void) {
    abort();
}
