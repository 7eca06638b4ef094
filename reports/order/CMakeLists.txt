target_sources(reports PRIVATE drawing.c json.c terminal.c)
