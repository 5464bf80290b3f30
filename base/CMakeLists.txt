add_library(base STATIC memory.c statistics.c text.c)
target_link_libraries(base PUBLIC m)
