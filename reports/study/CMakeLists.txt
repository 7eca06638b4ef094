target_sources(reports PRIVATE explanation.c heading.c replay.c)
