target_sources(libdetcheck PRIVATE submit.c)
