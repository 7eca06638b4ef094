target_sources(libdetcheck PRIVATE exec.c)
