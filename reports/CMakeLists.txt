add_library(reports STATIC
  comparison.c details.c escape.c json.c json_text.c junit.c sweep.c table.c terminal.c
  terminal_collectives.c terminal_tables.c)
target_link_libraries(reports PUBLIC verifier PkgConfig::JANSSON)

add_subdirectory(bisect)
add_subdirectory(history)
add_subdirectory(html)
add_subdirectory(order)
add_subdirectory(race)
add_subdirectory(sheets)
add_subdirectory(study)
add_subdirectory(shrink)
add_subdirectory(timing)
