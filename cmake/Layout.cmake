# The build tree has the layout of an installation, and both can move:
#
#   bin/detcheck
#   lib/libdetcheck.so
#   lib/detcheck/{runner,plugins/,sim/,sources/,suites/}

include(GNUInstallDirs)
set(DETCHECK_HOME ${CMAKE_INSTALL_LIBDIR}/detcheck)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# detcheck_plugin(NAME SOURCE...): a family of shipped kernels.
function(detcheck_plugin name)
  add_library(plugin_${name} MODULE ${ARGN})
  target_link_libraries(plugin_${name} PRIVATE m)
  set_target_properties(plugin_${name} PROPERTIES
                        PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/detcheck/plugins)
  install(TARGETS plugin_${name} DESTINATION ${DETCHECK_HOME}/plugins)
endfunction()

# detcheck_ship(FILE PLACE): data that goes to lib/detcheck/PLACE.
function(detcheck_ship file place)
  get_filename_component(folder ${place} DIRECTORY)
  configure_file(${file} ${PROJECT_BINARY_DIR}/lib/detcheck/${place} COPYONLY)
  install(FILES ${file} DESTINATION ${DETCHECK_HOME}/${folder})
endfunction()

file(RELATIVE_PATH pkgconfig_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/detcheck.pc.in detcheck.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/detcheck.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN __pycache__ EXCLUDE)
