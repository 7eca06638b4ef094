target_sources(reports PRIVATE csv.c findings.c history.c markdown.c markup.c timing.c)
