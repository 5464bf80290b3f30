add_library(shim_process OBJECT bystander.c devices.c launcher.c library_check.c loaded.c
            sanitizer.c)
target_link_libraries(shim_process PRIVATE ${CMAKE_DL_LIBS})
