target_sources(reports PRIVATE baseline.c diff.c diff_json.c words.c)
