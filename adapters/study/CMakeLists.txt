target_sources(libdetcheck PRIVATE delegate.c explain.c replay.c revive.c sources.c)
