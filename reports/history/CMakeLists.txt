target_sources(reports PRIVATE baseline.c diff.c diff_json.c prune.c words.c)
