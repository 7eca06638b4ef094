target_sources(libdetcheck PRIVATE diff.c prune.c)
