add_library(base STATIC memory.c text.c)
