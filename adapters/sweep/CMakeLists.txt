target_sources(libdetcheck PRIVATE merge.c sweep.c)
