# What `detcheck init` writes.
target_sources(libdetcheck PRIVATE init.c)
