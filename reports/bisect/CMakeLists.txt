target_sources(reports PRIVATE json.c text.c words.c)
