add_library(topo STATIC torus.c topology.c hints.c hostfile.c survey.c probe.c resources.c)
target_link_libraries(topo PUBLIC base PkgConfig::HWLOC)

# The shim loads this into a namespace of its own, where a sanitizer's runtime cannot follow.
add_library(collshim-hwloc MODULE probe.c)
target_link_libraries(collshim-hwloc PRIVATE PkgConfig::HWLOC)
target_compile_options(collshim-hwloc PRIVATE -fno-sanitize=all)
set_target_properties(collshim-hwloc PROPERTIES C_VISIBILITY_PRESET default LINK_OPTIONS ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
