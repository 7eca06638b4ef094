# What `detcheck init` writes.
