target_sources(reports PRIVATE bug.c inputs.c outputs.c summary.c words.c)
