# The command, its man pages and its completion.

# It takes only names and text helpers from the static libraries.
add_executable(detcheck arguments.c commands.c complete.c endings.c main.c offers.c progress.c)
target_link_libraries(detcheck PRIVATE libdetcheck reports sim_models PkgConfig::MPFR)
set_target_properties(detcheck PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                      INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
target_sources(detcheck PRIVATE flags.c help.c)
install(TARGETS detcheck)

install(FILES shells/detcheck.bash RENAME detcheck
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES shells/detcheck.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES shells/_detcheck DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "Building without man pages, which need CMAKE_CROSSCOMPILING_EMULATOR")
  return()
endif()
add_executable(manual commands.c flags.c manual.c)
target_link_libraries(manual PRIVATE verifier)
target_compile_definitions(manual PRIVATE DC_VERSION="${PROJECT_VERSION}")
set(pages ${CMAKE_CURRENT_BINARY_DIR}/man1)
file(MAKE_DIRECTORY ${pages})
add_custom_command(OUTPUT ${pages}/detcheck.1 DEPENDS manual detcheck.1.in VERBATIM
                   COMMAND manual ${CMAKE_CURRENT_SOURCE_DIR}/detcheck.1.in
                   WORKING_DIRECTORY ${pages})
add_custom_target(man_pages ALL DEPENDS ${pages}/detcheck.1)
install(DIRECTORY ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR})
