target_sources(libdetcheck PRIVATE generate.c verify.c)
