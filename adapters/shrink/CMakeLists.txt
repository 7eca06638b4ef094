target_sources(libdetcheck PRIVATE folder.c shrink.c suite.c)
