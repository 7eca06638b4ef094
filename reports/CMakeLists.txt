add_library(reports STATIC
  comparison.c details.c escape.c json.c json_text.c junit.c sweep.c table.c terminal.c
  terminal_collectives.c terminal_tables.c)
target_link_libraries(reports PUBLIC verifier PkgConfig::JANSSON)

add_subdirectory(history)
add_subdirectory(html)
add_subdirectory(sheets)
