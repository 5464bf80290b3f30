file(GLOB strategies CONFIGURE_DEPENDS strategies/*.c)
add_library(policies STATIC
  candidates.c checker.c collective.c defaults.c entry.c forest.c grid.c groups.c hierarchy.c menu.c plan.c
  plan_cache.c race.c registry.c rounds.c rules.c schedule.c segments.c settings.c
  traffic.c ${strategies})
find_package(Threads REQUIRED)
target_link_libraries(policies PUBLIC topo Threads::Threads)
