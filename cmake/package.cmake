# What `cmake --install` and `cpack` give: the headers, a CMake package, the docs and, if built, the program.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

spillway_install_headers(${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(package ${CMAKE_INSTALL_DATADIR}/cmake/spillway)
set_target_properties(spillway_core PROPERTIES EXPORT_NAME core)
set_target_properties(spillway_api PROPERTIES EXPORT_NAME spillway)
install(TARGETS spillway_api spillway_core EXPORT spillway INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT spillway NAMESPACE spillway:: FILE spillway-targets.cmake DESTINATION ${package})
write_basic_package_version_file(spillway-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/spillway-config.cmake ${PROJECT_BINARY_DIR}/spillway-config-version.cmake
  DESTINATION ${package})

if(SPILLWAY_HARNESS)
  install(TARGETS spillway)
  include(cmake/notices.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT Spillway CACHE STRING "The Maintainer field of the Debian package")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "load shedding for stream joins and aggregates")
  set(CPACK_PACKAGE_DESCRIPTION "A program that compares and runs load shedders, and C++20 headers to embed them.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ${SPILLWAY_HARNESS})
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS tzdata)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gnuplot-nox, nodejs")
  include(CPack)
endif()
