target_sources(libdetcheck PRIVATE bare.c sides.c time.c)
