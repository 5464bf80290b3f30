pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# The page is self-contained, so its style sheet is compiled in.
file(READ ab/page.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," PAGE_STYLE_BYTES "${style}")
configure_file(ab/page_style.h.in page_style.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ab/page.css)

add_executable(collshim
  main.c list.c run.c
  ab/breakdown.c ab/command.c ab/experiment.c ab/html.c ab/json.c ab/page.c ab/pattern.c
  ab/results.c ab/text.c ab/variant.c
  plan/command.c plan/drawing.c plan/machine.c plan/node.c
  support/cli.c support/files.c support/format.c support/install.c support/job.c
  support/preflight.c support/progress.c support/report.c support/table.c
  tune/bench.c tune/cell.c tune/command.c tune/confirm.c tune/findings.c tune/pilot.c
  tune/search.c)
target_include_directories(collshim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(collshim PRIVATE policies PkgConfig::JANSSON m)
set_target_properties(collshim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Relative, so that an installed tree can be moved.
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(collshim PRIVATE COLLSHIM_LIBRARY_FOLDER="${library_folder}")
