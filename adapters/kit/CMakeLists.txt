target_sources(libdetcheck PRIVATE
  calls.c examine.c generate.c guide.c kit.c manifest_read.c manifest_write.c missing.c
  outputs.c player.c verify.c)
