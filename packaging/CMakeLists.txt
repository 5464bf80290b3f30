# Everything that is installed, and the Debian package of it. No installed file holds the prefix,
# so the tree can be moved.

# Libraries outside the system's folders must still be found once the build folder is gone.
set_target_properties(collshim collshim-hwloc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS collshim_shim collshim)
install(TARGETS collshim_backend collshim-hwloc DESTINATION ${CMAKE_INSTALL_LIBDIR})

# Builds for several MPI libraries share a prefix, so each one's benchmark has a name of its own.
install(TARGETS collshim-bench)
install(PROGRAMS collshim-bench TYPE BIN)
if(TARGET collshim_smpi)
  install(TARGETS collshim_smpi)
endif()

foreach(section 1 5 7)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section}
          FILES_MATCHING PATTERN *.${section})
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC PATTERN man EXCLUDE)

set(module_folder ${CMAKE_INSTALL_FULL_DATADIR}/modulefiles/collshim)
foreach(kind BINDIR LIBDIR MANDIR)
  file(RELATIVE_PATH MODULE_${kind} ${module_folder} ${CMAKE_INSTALL_FULL_${kind}})
endforeach()
configure_file(modulefile.in modulefile @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/modulefile RENAME ${PROJECT_VERSION}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/modulefiles/collshim)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "collshim maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "A library, loaded with LD_PRELOAD, that reroutes the collectives of an MPI
program by topology, and a command that measures, tunes and explains the result.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
