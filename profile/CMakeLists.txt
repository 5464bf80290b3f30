add_library(profile STATIC advice.c report.c summary.c)
target_link_libraries(profile PUBLIC policies)
