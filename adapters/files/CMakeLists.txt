target_sources(libdetcheck PRIVATE
  doubts.c elements.c file.c frame.c layout.c nested.c npy.c npy_header.c npz.c numeral.c raw.c
  read.c recognise.c recorded.c replace.c safetensors.c sheet.c text.c unicode.c view.c write.c)
target_link_libraries(libdetcheck PRIVATE PkgConfig::JANSSON PkgConfig::ZIP)
