add_library(topo STATIC memory.c text.c torus.c topology.c hints.c hostfile.c survey.c probe.c)
target_link_libraries(topo PUBLIC PkgConfig::HWLOC)
