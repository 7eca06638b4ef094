target_sources(reports PRIVATE csv.c findings.c markdown.c markup.c)
