pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_executable(test-statistics test_statistics.c)
target_link_libraries(test-statistics PRIVATE base PkgConfig::CMOCKA m)
add_test(NAME tool-statistics COMMAND test-statistics)
set_tests_properties(tool-statistics PROPERTIES TIMEOUT 120)

collshim_add_test(tool-ab ab.sh LABELS sanitize)
collshim_add_test(tool-page page.sh)
collshim_add_test(tool-run run.sh LABELS mpich
                  ARGS ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
collshim_add_test(tool-tune tune.sh LABELS sanitize)
collshim_add_test(tool-plan plan.sh LABELS sanitize)
collshim_add_test(tool-usage usage.sh)
collshim_add_test(tool-live live.sh)
