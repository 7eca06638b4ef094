target_sources(libdetcheck PRIVATE
  elements.c file.c layout.c npy.c npy_header.c npz.c raw.c read.c recognise.c recorded.c replace.c
  safetensors.c unicode.c write.c)
target_link_libraries(libdetcheck PRIVATE PkgConfig::JANSSON PkgConfig::ZIP)
