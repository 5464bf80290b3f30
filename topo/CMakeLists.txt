add_library(topo STATIC torus.c topology.c hints.c hostfile.c survey.c probe.c)
target_link_libraries(topo PUBLIC base PkgConfig::HWLOC)
