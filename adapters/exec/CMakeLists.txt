target_sources(libdetcheck PRIVATE
  blame.c capture.c configurations.c exec.c explain.c extent.c journal.c lines.c locate.c piece.c
  program.c remarks.c results.c unpack.c watches.c)

add_executable(restorer restorer.c)
set_target_properties(restorer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/detcheck)
install(TARGETS restorer DESTINATION ${DETCHECK_HOME})
