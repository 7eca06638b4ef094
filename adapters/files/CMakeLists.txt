target_sources(libdetcheck PRIVATE npy.c npy_header.c read.c recorded.c replace.c write.c)
target_link_libraries(libdetcheck PRIVATE PkgConfig::ZIP)
