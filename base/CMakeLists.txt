add_library(base STATIC format.c memory.c statistics.c table.c text.c)
target_link_libraries(base PUBLIC m)
