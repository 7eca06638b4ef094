target_sources(libdetcheck PRIVATE
  baseline.c baseline_file.c baseline_names.c baseline_read.c diff.c marks.c prune.c)
