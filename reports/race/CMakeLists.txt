target_sources(reports PRIVATE json.c kinds.c terminal.c)
