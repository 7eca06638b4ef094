target_sources(reports PRIVATE findings.c json.c summary.c tables.c words.c)
