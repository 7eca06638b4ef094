target_sources(reports PRIVATE baseline.c words.c)
