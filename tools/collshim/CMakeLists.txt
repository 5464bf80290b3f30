pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)

# The page is self-contained, so its style sheet is compiled in.
file(READ page/page.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," PAGE_STYLE_BYTES "${style}")
configure_file(page/page_style.h.in page_style.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.css)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(collshim ${sources})
target_include_directories(collshim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(collshim PRIVATE profile PkgConfig::JANSSON PkgConfig::LIBDW stdc++ m)
set_target_properties(collshim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Relative, so that an installed tree can be moved.
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(collshim PRIVATE COLLSHIM_LIBRARY_FOLDER="${library_folder}")
